(* The spacing lemma, the credit lemma and the search theorem of docs/methods/patterns.md.

   If a pattern reaches D, its steps earn at least 0 on average, whatever the potential. So from some top point on
   their running sum is never negative, and a branch of the search can follow the pattern for ever. The search is
   a program here, so Coq can run it on the potentials of the product's certificates. It has none of the manual's
   three economies. Credits are in 256ths. *)
Require Export Stretches.

Fixpoint total_of (f : Z -> Z) m := match m with [] => 0 | s :: r => f s + total_of f r end.
(* A set of slots, from the top down. *)
Fixpoint falling b m := match m with [] => True | s :: r => 0 < s <= b /\ falling (s - 1) r end.
(* The slots in which the probes of m leave the part f. *)
Fixpoint pass (f : part) m :=
  match m with [] => [] | s :: r => if slot (f s) =? 0 then pass f r else slot (f s) :: pass f r end.
(* The tree U of the potential. Its root asks for the slot j. *)
Inductive tree := Leaf (value : Z) | Node (empty taken : tree).
Fixpoint has j m := match m with [] => false | s :: r => if s =? j then true else has j r end.
Fixpoint leaf U j m := match U with Leaf u => u | Node a b => if has j m then leaf b (j - 1) m else leaf a (j - 1) m end.

Lemma total_app f a b : total_of f (a ++ b) = total_of f a + total_of f b.
Proof. induction a; simpl; lia. Qed.
Lemma total_ext f g m : (forall s, f s = g s) -> total_of f m = total_of g m.
Proof. intro E. induction m; simpl; rewrite ?E; lia. Qed.
Lemma pass_app f a b : pass f (a ++ b) = pass f a ++ pass f b.
Proof. induction a; simpl; auto. cases; simpl; congruence. Qed.
Lemma falling_le a b m : a <= b -> falling a m -> falling b m.
Proof. destruct m; simpl; intuition lia. Qed.
Lemma falling_0 b m : b <= 0 -> falling b m -> m = [].
Proof. destruct m; simpl; intuition lia. Qed.
Lemma has_app j a b : has j (a ++ b) = has j a || has j b.
Proof. induction a; simpl; auto. now cases. Qed.
Lemma has_not j m : forall b, b < j \/ j <= 0 -> falling b m -> has j m = false.
Proof. induction m; simpl; auto. intros b ? [? F]. cases. lia. apply (IHm (a - 1)); auto; lia. Qed.

Lemma periodic_max (f : Z -> Z) P : 0 < P -> (forall i, f (i + P) = f i) -> exists i, forall j, f j <= f i.
Proof.
  intros HP Per. assert (forall m : nat, exists i, forall j, 0 <= j < m -> f j <= f i) as G.
  { induction m as [|m [i IH]]. exists 0; lia. exists (if f i <? f m then m : Z else i). intros j ?.
    generalize (IH j). destruct (Z.eq_dec j m) as [->|]; cases; lia. }
  destruct (G (Z.to_nat P)) as [i H]. exists i. intro j.
  replace j with (j mod P + j / P * P) by (rewrite Z.mod_eq; lia). rewrite (periods f P 0) by (intro; rewrite Per; lia).
  generalize (H (j mod P)) (Z.mod_pos_bound j P). lia.
Qed.

Section Search.
Variables (top D : Z) (R F v : Z -> Z) (U : tree).      (* top is the slot S of patterns.md *)

(* "Fates keep their order", and R bounds the travel. *)
Definition in_order (t : stretch) := let (w, f) := t in forall s, 0 <= s <= top ->
  0 <= slot (f s) <= Z.max 0 (s - 1) /\ 0 <= travel (f s) /\ (0 < slot (f s) -> travel (f s) = w) /\
  0 <= R s /\ travel (f s) + R (slot (f s)) <= R s /\
  forall r, 0 <= r < s -> slot (f r) <= Z.max 0 (slot (f s) - 1).

(* y is the slot of the next younger probe. *)
Fixpoint charges (f : part) y m := match m with [] => 0 | s :: r =>
  (if slot (f s) =? 0 then F (travel (f y) + R (slot (f y)) - travel (f s)) else 0) + charges f s r end.
(* The gain from the set top :: m. *)
Definition gain m (t : stretch) :=
  256 * total_of (fun s => travel (snd t s)) (top :: m) + F (fst t) - charges (snd t) top m.

Definition excess_of (f : part) s := 256 * travel (f s) + (if slot (f s) =? 0 then 0 else v (slot (f s))) - v s.
Definition unknown f b := upto (fun s => Z.max 0 (excess_of f s)) (Z.to_nat b).

(* A branch: its view knows the slots above b; the older probes in it, with their needs; its credit less U. *)
Definition branch := (Z * list (Z * Z) * Z)%type.
(* Rule 2: a branch splits until its view determines a leaf. *)
Fixpoint refine_view (credit : Z -> option Z) T j b (ps : list (Z * Z)) : list branch :=
  match T with
  | Leaf u => match credit u with Some c => [(b, ps, c)] | None => [] end
  | Node x y =>
      if (0 <? j) && (j <=? b)
      then refine_view credit x (j - 1) (j - 1) ps ++ refine_view credit y (j - 1) (j - 1) (ps ++ [(j, 0)])
      else if has j (map fst ps) then refine_view credit y (j - 1) b ps else refine_view credit x (j - 1) b ps
  end.
(* Rule 1: the probes in the view meet their fates. *)
Fixpoint meet (f : part) (ps : list (Z * Z)) := match ps with [] => Some [] | (s, need) :: r =>
  let (s', x) := f s in let need' := Z.max 0 (need - x) in
  if R s' <? need' then None else
  match meet f r with None => None | Some q => Some (if s' =? 0 then q else (s', need') :: q) end end.
Definition extend (t : stretch) : branch -> list branch :=
  let f := snd t in let e := memo top (excess_of f) in let un := memo top (unknown f) in
  let base := e top + v top + F (fst t) - 256 * D in
  fun '(b, ps, c) => match meet f ((top, D) :: ps) with None => [] | Some qs =>
    let m := map fst ps in let c' := c + base + total_of e m + un b - charges f top m in
    refine_view (fun u => if c' + u <? 0 then None else Some c') U (top - 1) (slot (f b)) qs end.
Fixpoint needier (ps qs : list (Z * Z)) := match ps, qs with
  | [], [] => true
  | (s, x) :: p, (r, y) :: q => if s =? r then if y <=? x then needier p q else false else false
  | _, _ => false end.
Definition covered : branch -> branch -> bool := fun '(b, ps, c) '(b', qs, c') =>
  if b =? b' then if c <=? c' then needier ps qs else false else false.
Fixpoint rounds (es : list (branch -> list branch)) (h : nat) bs :=
  match bs, h with
  | [], _ => true
  | _, O => false
  | _, S i => rounds es i (prune covered (flat_map (fun b => flat_map (fun e => e b) es) bs))
  end.
(* Whether no branch has the length h. *)
Definition runs_out ts h := rounds (map extend ts) h (refine_view (fun u => Some (- u)) U (top - 1) (top - 1) []).

Variable p : Z -> stretch.
Hypothesis (Htop : 1 <= top) (R0 : R 0 = 0) (Ord : forall i, in_order (p i)) (Reach : reaches top p D).
Hypothesis (F0 : forall x, 0 <= F x) (F1 : forall x y, x <= y -> F y <= F x <= F y + 256 * (y - x)).
Notation f i := (snd (p i)).

Lemma fate i s : 0 <= s <= top ->
  0 <= slot (f i s) <= Z.max 0 (s - 1) /\ 0 <= travel (f i s) /\ (0 < slot (f i s) -> travel (f i s) = fst (p i)) /\
  0 <= R s /\ travel (f i s) + R (slot (f i s)) <= R s.
Proof. generalize (Ord i). unfold in_order. destruct (p i). intros H Hs. specialize (H s Hs). simpl. tauto. Qed.
Lemma apart i r s : 0 <= r < s -> s <= top -> slot (f i r) <= Z.max 0 (slot (f i s) - 1).
Proof. generalize (Ord i). unfold in_order. destruct (p i). intros H ? ?. apply H; lia. Qed.

(* How far the probe in the slot s has yet to travel. *)
Definition left i s := trip p (Z.to_nat top) i s.
Lemma trip_R h : forall i s, 0 <= s <= top -> 0 <= trip p h i s <= R s.
Proof. induction h; intros i s Hs; cbn [trip]; generalize (fate i s Hs). lia. generalize (IHh (i + 1) (slot (f i s))). lia. Qed.
Lemma left_R i s : 0 <= s <= top -> 0 <= left i s <= R s.
Proof. apply trip_R. Qed.
Lemma left_0 i : left i 0 = 0.
Proof. generalize (left_R i 0). lia. Qed.
Lemma left_step i s : 0 <= s <= top -> left i s = travel (f i s) + left (i + 1) (slot (f i s)).
Proof.
  intro Hs. enough (forall (h : nat) i s, 0 <= s <= top -> s <= h -> trip p h i s = trip p (S h) i s) as G by (apply G; lia).
  clear i s Hs. induction h; intros i s Hs ?. replace s with 0 by lia. generalize (trip_R 1 i 0). simpl. lia.
  change (trip p (S ?h) i s) with (travel (f i s) + trip p h (i + 1) (slot (f i s))).
  f_equal. apply IHh; generalize (fate i s Hs); lia.
Qed.

Lemma pass_falling i m : forall b, 0 <= b <= top -> falling b m -> falling (slot (f i b)) (pass (f i) m).
Proof.
  induction m as [|s m IH]; intros b Hb; cbn [falling pass]; auto. intros [Hs H]. apply IH in H. 2: lia.
  generalize (apart i (s - 1) s) (apart i s b) (fate i b Hb) (fate i s). cases; intros.
  - revert H. apply falling_le. lia.
  - split. destruct (Z.eq_dec s b) as [->|]; lia. revert H. apply falling_le. lia.
Qed.

(* The slots of the older probes before stretch i. *)
Fixpoint olds (h : nat) i := match h with O => [] | S g => pass (f (i - 1)) (top :: olds g (i - 1)) end.
Definition old := olds (Z.to_nat top).
Lemma olds_falling h : forall i, falling (top - 1) (olds h i).
Proof.
  induction h; intro i. easy. apply falling_le with (slot (f (i - 1) top)). generalize (fate (i - 1) top); lia.
  apply pass_falling. lia. split; auto; lia.
Qed.
Lemma old_step i : old (i + 1) = pass (f i) (top :: old i).
Proof.
  assert (forall (h : nat) i, exists m, olds (S h) i = olds h i ++ m /\ falling (Z.max 0 (top - 1 - h)) m) as G.
  { clear i. induction h; intro i. exists (olds 1 i). split; auto. eapply falling_le. 2: apply olds_falling. lia.
    destruct (IHh (i - 1)) as (m & E & H). exists (pass (f (i - 1)) m). split.
    change (olds (S ?g) i) with (pass (f (i - 1)) (top :: olds g (i - 1))). now rewrite E, <- pass_app.
    apply (pass_falling (i - 1)) in H. 2: lia. revert H. apply falling_le.
    generalize (fate (i - 1) (Z.max 0 (top - 1 - h))). lia. }
  destruct (G (Z.to_nat top) (i + 1)) as (m & E & H). apply falling_0 in H. 2: lia.
  rewrite H, app_nil_r in E. unfold old. rewrite <- E. cbn [olds]. now rewrite Z.add_simpl_r.
Qed.

Fixpoint crowd i y m := match m with [] => 0 | s :: r => F (left i y - left i s) + crowd i s r end.
Lemma crowd_step i m : forall y, 0 < y <= top -> falling (y - 1) m ->
  charges (f i) y m + (if slot (f i y) =? 0 then 0 else crowd (i + 1) (slot (f i y)) (pass (f i) m)) <= crowd i y m.
Proof.
  induction m as [|s m IH]; intros y Hy; cbn [falling charges crowd pass]. cases; lia.
  intros [Hs H]. specialize (IH s ltac:(lia) H). rewrite (left_step i y), (left_step i s) by lia.
  pose proof (fate i y ltac:(lia)). pose proof (fate i s ltac:(lia)). pose proof (apart i s y ltac:(lia) ltac:(lia)).
  destruct (Z.eqb_spec (slot (f i s)) 0) as [E|].
  - apply (pass_falling i), falling_0 in H. 2: generalize (apart i (s - 1) s); lia. 2: lia. rewrite H, E, left_0.
    pose proof (left_R (i + 1) (slot (f i y)) ltac:(lia)).
    match goal with |- F ?a + _ + _ <= F ?b + _ => pose proof (F1 b a ltac:(lia)) end. cbn [crowd]. cases; lia.
  - cases. lia. cbn [crowd].
    match goal with |- _ + (F ?a + _) <= F ?b + _ => replace b with a by lia end. lia.
Qed.
Lemma left_total i m : forall b, b <= top -> falling b m ->
  total_of (left i) m = total_of (fun s => travel (f i s)) m + total_of (left (i + 1)) (pass (f i) m).
Proof.
  induction m as [|s m IH]; intros b ?; cbn [falling total_of pass]. lia. intros [? G].
  rewrite (IH (s - 1)), left_step by (auto; lia). cases; cbn [total_of]. rewrite e, left_0. all: lia.
Qed.

(** The spacing lemma: but for a periodic term that cancels, each gain is at least D. *)
Definition slack i := 256 * total_of (left i) (old i) - crowd i top (old i).
Theorem spacing_lemma i : 256 * D + slack i - slack (i + 1) <= gain (old i) (p i).
Proof.
  unfold slack, gain. pose proof (olds_falling (Z.to_nat top) i) as Fa. fold (old i) in Fa.
  pose proof (left_total i (top :: old i) top ltac:(lia) ltac:(split; auto; lia)) as T.
  rewrite <- old_step in T. cbn [total_of] in *. pose proof (crowd_step i _ top ltac:(lia) Fa) as C.
  pose proof (proj2 Reach i : D <= left i top). pose proof (proj2 Reach (i + 1) : D <= left (i + 1) top).
  enough (crowd (i + 1) top (old (i + 1)) + charges (f i) top (old i) <=
          crowd i top (old i) + F (fst (p i)) + 256 * (left i top - D)) by lia.
  clear T. rewrite old_step. cbn [pass]. revert C. cases; intro C.
  - apply (pass_falling i), falling_0 in Fa. 2: generalize (apart i (top - 1) top); lia. 2: lia.
    rewrite Fa. generalize (F0 (fst (p i))). cbn [crowd]. lia.
  - cbn [crowd]. generalize (left_step i top) (fate i top).
    match goal with |- context [F (?a - ?b)] => generalize (F1 (a - b) (fst (p i))) (F1 (fst (p i)) (a - b)) end. lia.
Qed.

(** The credit lemma, for any potential V. *)
Definition earns V i := gain (old i) (p i) + V (old (i + 1)) - V (old i) - 256 * D.
Theorem credit_lemma V : exists i, forall h, 0 <= sum (fun j => earns V (i + j)) h.
Proof.
  destruct Reach as [(P & HP & Per) _].
  assert (forall h i, olds h (i + P) = olds h i) as A.
  { induction h; intro i. easy. cbn [olds]. replace (i + P - 1) with (i - 1 + P) by ring. now rewrite Per, IHh. }
  assert (forall h i s, trip p h (i + P) s = trip p h i s) as B.
  { induction h; intros i s. easy. cbn [trip]. replace (i + P + 1) with (i + 1 + P) by ring. now rewrite Per, IHh. }
  assert (forall i m y, crowd (i + P) y m = crowd i y m) as C.
  { induction m; intro y. easy. cbn [crowd]. unfold left. now rewrite !B, IHm. }
  destruct (periodic_max (fun i => slack i - V (old i)) P HP) as [i Max].
  { intro i. unfold slack, old. rewrite A, C, (total_ext _ (left i)); auto. intro; apply B. }
  exists i. intro h. enough (slack i - V (old i) - (slack (i + h) - V (old (i + h))) <= sum (fun j => earns V (i + j)) h).
  generalize (Max (i + h)); lia. induction h; cbn [sum]. rewrite Z.add_0_r; lia.
  replace (i + S h) with (i + h + 1) by lia. generalize (spacing_lemma (i + h)). unfold earns at 2. lia.
Qed.

(** The search theorem. *)
Definition potential m := total_of v m + leaf U (top - 1) m.
Definition fits i b (ps : list (Z * Z)) := 0 <= b < top /\
  Forall (fun q => b < fst q <= top /\ snd q <= left i (fst q)) ps /\
  exists rest, old i = map fst ps ++ rest /\ falling b rest.
Definition follows i E : branch -> Prop := fun '(b, ps, c) => fits i b ps /\ E <= c + leaf U (top - 1) (old i).

Lemma refine_fits credit i c (Q : branch -> Prop) : (forall b ps, fits i b ps -> Q (b, ps, c)) ->
  forall T j b ps, b <= Z.max j 0 -> fits i b ps -> credit (leaf T j (old i)) = Some c ->
  Exists Q (refine_view credit T j b ps).
Proof.
  intro HQ. induction T as [u|x IHx y IHy]; intros j b ps Hb Fi; cbn [leaf refine_view].
  intros ->; auto. pose proof Fi as (? & Ps & rest & E & Fa). rewrite E at 1. rewrite has_app.
  destruct ((0 <? j) && (j <=? b)) eqn:G.
  2: { rewrite (has_not j rest b), orb_false_r by (auto; lia). destruct has; [apply IHy|apply IHx]; auto; lia. }
  assert (j = b /\ 0 < b) as [-> ?] by lia. clear G.
  assert (has b (map fst ps) = false) as -> by (clear E Fi; induction Ps; simpl; cases; auto; lia).
  assert (Forall (fun q => b - 1 < fst q <= top /\ snd q <= left i (fst q)) ps) as Ps'.
  { revert Ps. apply Forall_impl. lia. }
  assert (falling (b - 1) rest \/ exists r, rest = b :: r /\ falling (b - 1) r) as [Fa'|(r & -> & ?)].
  { destruct rest as [|s r]; auto. destruct Fa, (Z.eq_dec s b) as [->|]; eauto. left. split; auto; lia. }
  - rewrite (has_not b rest (b - 1)) by (auto; lia). intro. apply Exists_app. left. apply IHx; auto. lia.
    split. lia. eauto.
  - cbn [has orb]. rewrite Z.eqb_refl. intro. apply Exists_app. right. apply IHy; auto. lia. split. lia. split.
    apply Forall_app. split; auto. constructor; auto. generalize (left_R i b). simpl. lia.
    exists r. now rewrite map_app, <- app_assoc.
Qed.

Lemma meet_fits i b ps : 0 <= b -> Forall (fun q => b < fst q <= top /\ snd q <= left i (fst q)) ps ->
  exists qs, meet (f i) ps = Some qs /\ map fst qs = pass (f i) (map fst ps) /\
             Forall (fun q => slot (f i b) < fst q <= top /\ snd q <= left (i + 1) (fst q)) qs.
Proof.
  intro Hb. induction 1 as [|[s need] ps [Hs Hn] _ (qs & E & Em & Fo)]. now exists [].
  cbn [meet map pass fst snd] in *. rewrite E. rewrite left_step in Hn by lia.
  generalize (fate i s ltac:(lia)) (apart i b s) (left_R (i + 1) (slot (f i s))).
  destruct (f i s) as [s' x]. cbn [fst snd] in *. intros. cases; try lia; eauto.
  eexists. split. reflexivity. split. simpl; congruence. constructor; auto. simpl. lia.
Qed.

Lemma excess_total g m : total_of (excess_of g) m =
  256 * total_of (fun s => travel (g s)) m + total_of v (pass g m) - total_of v m.
Proof. induction m; cbn [total_of pass]. lia. unfold excess_of at 1. cases; cbn [total_of]; lia. Qed.
Lemma unknown_bound g m : forall b, falling b m -> total_of (excess_of g) m <= unknown g b.
Proof.
  unfold unknown. set (e := fun s => Z.max 0 (excess_of g s)).
  assert (forall a b, (a <= b)%nat -> upto e a <= upto e b) as Mo by (induction 1; cbn [upto]; unfold e in *; lia).
  induction m as [|s m IH]; intro b. intros _. apply (Mo O); lia. intros [? H%IH].
  generalize (Mo (S (Z.to_nat (s - 1))) (Z.to_nat b)). cbn [upto total_of].
  replace (Z.of_nat (S _)) with s by lia. unfold e at 2. lia.
Qed.
Lemma charges_app g a b : forall y, charges g y a <= charges g y (a ++ b).
Proof.
  induction a as [|s a IH]; intro y; cbn [charges app]. 2: generalize (IH s); lia.
  revert y. induction b as [|s b IH]; intro y; cbn [charges]. lia.
  generalize (IH s) (F0 (travel (g y) + R (slot (g y)) - travel (g s))). cases; lia.
Qed.

Lemma extend_follows i E br : follows i E br -> 0 <= E + earns potential i ->
  Exists (follows (i + 1) (E + earns potential i)) (extend (p i) br).
Proof.
  destruct br as [[b ps] c]. intros [(Hb & Ps & rest & Eo & Fa) Cr] Pos. unfold extend.
  destruct (meet_fits i b ((top, D) :: ps)) as (qs & -> & Em & Qs). lia.
  { constructor; auto. split. simpl; lia. apply Reach. }
  rewrite !memo_eq, (total_ext _ (excess_of (f i))) by apply memo_eq.
  match goal with |- context [Some ?x] => set (c' := x) end.
  assert (E + earns potential i <= c' + leaf U (top - 1) (old (i + 1))).
  { unfold earns, gain, potential, c'. generalize (excess_total (f i) (top :: old i)). rewrite <- old_step.
    generalize (total_app (excess_of (f i)) (map fst ps) rest) (charges_app (f i) (map fst ps) rest top)
      (unknown_bound (f i) _ _ Fa). rewrite <- Eo. cbn [total_of]. lia. }
  clearbody c'. pose proof (fate i b ltac:(lia)). apply refine_fits with (i + 1) c'. now split. lia. 2: cases; auto; lia.
  split. lia. split; auto. exists (pass (f i) rest). split. now rewrite old_step, Eo, Em, <- pass_app.
  apply pass_falling; auto; lia.
Qed.

Lemma covered_follows i E x y : covered x y = true -> follows i E x -> follows i E y.
Proof.
  destruct x as [[b ps] c], y as [[b' qs] c']. unfold covered. cases; try easy. subst b'.
  intros N [(? & Ps & G) ?]. split. 2: lia. split; auto.
  enough (map fst qs = map fst ps /\ Forall (fun q => b < fst q <= top /\ snd q <= left i (fst q)) qs) as [-> ?] by auto.
  clear G. revert qs N. induction Ps as [|[s x] ps ? ? IH]; intros [|[r y] qs]; cbn [needier]; try easy.
  cases; try easy. subst r. intros [G ?]%IH. split. simpl; congruence. constructor; auto. simpl in *; lia.
Qed.

Theorem search_theorem ts h : (forall i, In (p i) ts) -> runs_out ts h = false.
Proof.
  intro Li. destruct (credit_lemma potential) as [i Cr]. set (E := sum (fun j => earns potential (i + j))) in *.
  assert (forall (a : nat) bs, Exists (follows (i + a) (E a)) bs -> rounds (map extend ts) h bs = false) as G.
  { induction h; intros a bs H; (destruct bs as [|b0 bs]; [now apply Exists_nil in H|]). easy.
    cbn [rounds]. apply (IHh (S a)), prune_keeps. apply covered_follows.
    apply Exists_flat_map. revert H. apply Exists_impl. intros br H.
    apply Exists_flat_map, Exists_map, Exists_exists. exists (p (i + a)). split; auto.
    replace (i + S a) with (i + a + 1) by lia. apply extend_follows; auto. apply (Cr (S a)). }
  apply (G O). rewrite Z.add_0_r. eapply refine_fits with (i := i). 4: reflexivity. 2: lia.
  split; auto. unfold E; simpl; lia. split. lia. split; auto. exists (old i). split; auto. apply olds_falling.
Qed.
End Search.
