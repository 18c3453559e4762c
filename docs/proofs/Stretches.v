(* Slots, fates and stretches, as in docs/methods/patterns.md: the order lemma, the list lemma, and the probe
   lemma in those terms.

   A part of the line is a function from the slot in which a probe enters to its fate. A fate is (slot, travel),
   and the slot 0 means that the probe has stopped. Parts compose, and keep the order of fates. So a cluster may
   be replaced by one that is as good, and a finite list matches every stretch. c is l for probes that coast, and
   1 for those that do not. *)
Require Export Ceiling.
Export ListNotations.

Definition part := Z -> Z * Z.
Notation slot := fst (only parsing).
Notation travel := snd (only parsing).
Definition andthen (f g : part) : part := fun s => let (s1, x) := f s in let (s2, y) := g s1 in (s2, x + y).
Definition worse (f g : Z * Z) := slot f <= slot g /\ travel f <= travel g.
Inductive cluster := One | Join (p : cluster) (space : Z) (q : cluster).
Fixpoint span t := match t with One => 0 | Join p b q => span p + b + span q end.

(* A stretch is only its width and its fates, and a pattern is a periodic sequence of stretches. *)
Definition stretch := (Z * part)%type.
Definition periodic (p : Z -> stretch) := exists P, 0 < P /\ forall i, p (i + P) = p i.
(* How far a probe in the slot s travels through the h stretches from number i on. *)
Fixpoint trip (p : Z -> stretch) (h : nat) i s :=
  match h with O => 0 | S m => travel (snd (p i) s) + trip p m (i + 1) (slot (snd (p i) s)) end.
Definition reaches start p D := periodic p /\ forall i, D <= trip p (Z.to_nat start) i start.

Lemma andthen_eq f g s : andthen f g s = (slot (g (slot (f s))), travel (f s) + travel (g (slot (f s)))).
Proof. unfold andthen. destruct (f s). simpl. now destruct g. Qed.

Lemma periodic_choice {A} (R : Z -> A -> Prop) P : 0 < P -> (forall i, exists t, R i t) ->
  exists p, forall i, p (i + P) = p i /\ R (i mod P) (p i).
Proof.
  intros HP H. assert (forall m : nat, exists f, forall i, 0 <= i < m -> R i (f i)) as G.
  { induction m as [|m [f IH]]. destruct (H 0) as [t _]. exists (fun _ => t). lia.
    destruct (H m) as [t ?]. exists (fun i => if i =? m then t else f i). intros. cases. now subst. apply IH; lia. }
  destruct (G (Z.to_nat P)) as [f F]. exists (fun i => f (i mod P)). split.
  now rewrite <- (Z_mod_plus_full i 1), Z.mul_1_l. apply F. generalize (Z.mod_pos_bound i P). lia.
Qed.

(* The list a, ..., b. *)
Definition interval a b := map (fun i : nat => a + i) (seq 0 (Z.to_nat (b + 1 - a))).
Lemma in_interval a b x : In x (interval a b) <-> a <= x <= b.
Proof.
  unfold interval. rewrite in_map_iff. split. intros (i & <- & H%in_seq). lia.
  intro. exists (Z.to_nat (x - a)). rewrite in_seq. lia.
Qed.

(* The same function, with its values at 0..m computed once. *)
Fixpoint tabulate {A} (h : nat) (f : positive -> A) : positive -> A :=
  match h with
  | O => f
  | S i => let v := f xH in let e := tabulate i (fun p => f (xO p)) in let o := tabulate i (fun p => f (xI p)) in
           fun p => match p with xH => v | xO q => e q | xI q => o q end
  end.
Definition memo {A} m (f : Z -> A) : Z -> A :=
  let z := f 0 in let t := tabulate (Z.to_nat (Z.log2 m + 1)) (fun p => f (Zpos p)) in
  fun s => match s with Z0 => z | Zpos p => t p | Zneg _ => f s end.
Lemma memo_eq {A} m (f : Z -> A) s : memo m f s = f s.
Proof.
  assert (forall h (g : positive -> A) p, tabulate h g p = g p) as H.
  { induction h; intros g p. easy. destruct p; simpl; now rewrite ?IHh. }
  unfold memo. destruct s; now rewrite ?H.
Qed.

(* Drop each entry that another one is as good as. *)
Section Prune.
Context {A : Type} (le : A -> A -> bool).
Fixpoint beaten x ys := match ys with [] => false | y :: r => if le x y then true else beaten x r end.
Definition insert ys x := if beaten x ys then ys else x :: filter (fun y => negb (le y x)) ys.
Definition prune xs := fold_left insert xs [].

Lemma prune_keeps (Q : A -> Prop) xs : (forall x y, le x y = true -> Q x -> Q y) ->
  Exists Q xs -> Exists Q (prune xs).
Proof.
  intro Up. enough (forall ys, Exists Q xs \/ Exists Q ys -> Exists Q (fold_left insert xs ys)) as G
    by (intro; apply G; auto).
  induction xs as [|x xs IH]; intros ys H. now destruct H as [H%Exists_nil|].
  apply IH. rewrite Exists_cons in H. unfold insert. destruct H as [[H|]|H]; auto; right; destruct beaten eqn:E; auto.
  - clear IH. induction ys as [|y ys IH]. easy. simpl in E. destruct (le x y) eqn:G; eauto.
  - apply Exists_exists in H as (y & ? & ?). destruct (le y x) eqn:G; eauto.
    right. apply Exists_exists. exists y. now rewrite filter_In, G.
Qed.
End Prune.

Section Parts.
Variables (d : demon) (n : nat) (l c : Z).
Definition delta := match d with Central => 0 | Distributed => 1 end.
Definition start := n + c - 3 + delta.

(* The table of patterns.md. *)
Definition point h : part := fun s => if (c <=? s) && (s <=? c + h + delta) then (s - 1, 0) else (s, 0).
Definition across b : part := fun s =>
  if c <=? s then (s, b) else if b <? s then (s - b, b) else if b <=? s + 1 then (0, s) else (0, 0).

Definition join (f : part) b (g : part) w := andthen (andthen f (point (w - 1))) (andthen (across b) g).
Definition close b (f : part) := andthen (across b) (andthen f (point (n - 2))).
Fixpoint through t : part :=
  match t with One => fun s => (s, 0) | Join p b q => join (through p) b (through q) (span t) end.
Fixpoint spaced t := match t with One => True | Join p b q => spaced p /\ 1 <= b <= l /\ spaced q end.
(* A stretch that is built by the rules, and is not merely a width with fates. *)
Definition real (t : stretch) :=
  exists b q, 1 <= b <= l /\ spaced q /\ span q <= n - 2 /\ t = (b + span q, close b (through q)).

(* The list: clusters by rising span, and then stretches. *)
Fixpoint all_worse (f g : part) ss := match ss with [] => true | s :: r =>
  let (a, x) := f s in let (b, y) := g s in if (a <=? b) && (x <=? y) && (b <=? start) then all_worse f g r else false end.
Definition best := let ss := interval 0 start in
  prune (fun t u : stretch => if fst t =? fst u then all_worse (snd t) (snd u) ss else false).
Fixpoint clusters (w : nat) : list stretch :=
  match w with
  | O => [(0, fun s => (s, 0))]
  | S v => let old := clusters v in let z := Z.of_nat w in
      best (flat_map (fun t : stretch => flat_map (fun u : stretch => let b := z - fst t - fst u in
        if (1 <=? b) && (b <=? l) then [(z, memo start (join (snd t) b (snd u) z))] else []) old) old) ++ old
  end.
Definition listed : list stretch :=
  best (flat_map (fun t : stretch => map (fun b => (b + fst t, memo start (close b (snd t)))) (interval 1 l))
                 (clusters (n - 2))).

Hypothesis (H3 : 3 <= n) (H1 : 1 <= l) (Hc : 1 <= c).

Lemma delta_01 : 0 <= delta <= 1.
Proof. unfold delta. case d; lia. Qed.

(** The order lemma. *)
Definition orderly (f : part) :=
  (forall s, 0 <= s -> 0 <= slot (f s) <= s /\ 0 <= travel (f s)) /\
  forall s s', 0 <= s <= s' -> worse (f s) (f s').
Lemma point_orderly h : orderly (point h).
Proof. unfold orderly, worse, point. split; intros; cases; simpl; lia. Qed.
Lemma across_orderly b : 1 <= b -> orderly (across b).
Proof. unfold orderly, worse, across. split; intros; cases; simpl; lia. Qed.
Lemma andthen_orderly f g : orderly f -> orderly g -> orderly (andthen f g).
Proof.
  intros [F F'] [G G']. unfold orderly, worse in *. split; intros; rewrite !andthen_eq; cbn [fst snd].
  generalize (F s) (G (slot (f s))); lia. generalize (F s) (F' s s') (G' (slot (f s)) (slot (f s'))); lia.
Qed.
Hint Resolve andthen_orderly point_orderly across_orderly : core.
Lemma order_lemma t : spaced t -> orderly (through t).
Proof.
  induction t; cbn [spaced through]. split; unfold worse; simpl; lia. intros (? & [] & ?). unfold join. auto 6.
Qed.
Hint Resolve order_lemma : core.
Lemma real_orderly t : real t -> orderly (snd t).
Proof. intros (b & q & [] & ? & _ & ->). unfold close. cbn [snd]. auto. Qed.
Lemma real_drops t s : real t -> 1 <= s <= start -> slot (snd t s) < s.
Proof.
  intros (b & q & ? & Sp & _ & ->). unfold close, start. cbn [snd]. rewrite !andthen_eq. cbn [fst].
  generalize (proj1 (order_lemma q Sp) (slot (across b s))). generalize (slot (through q (slot (across b s)))).
  intro. unfold point, across. cases; simpl; lia.
Qed.

(** The list lemma. *)
Definition as_good (f g : part) := forall s, 0 <= s <= start -> worse (f s) (g s) /\ slot (g s) <= start.
Definition matches w f (u : stretch) := fst u = w /\ as_good f (snd u).

Lemma as_good_refl f : orderly f -> as_good f f.
Proof. intros [F _] s ?. generalize (F s). unfold worse. lia. Qed.
Lemma andthen_good f f' g g' : orderly f -> orderly g ->
  as_good f f' -> as_good g g' -> as_good (andthen f g) (andthen f' g').
Proof.
  intros [F _] [_ G] Ff Gg s Hs. rewrite !andthen_eq.
  generalize (F s) (Ff s) (G (slot (f s)) (slot (f' s))) (Gg (slot (f' s))). unfold worse. cbn [fst snd]. lia.
Qed.
Lemma best_matches w f ts : Exists (matches w f) ts -> Exists (matches w f) (best ts).
Proof.
  apply prune_keeps. intros t u E [<- G]. revert E. cases; try easy. intro E. split; auto. intros s Hs.
  specialize (G s Hs). apply in_interval in Hs. induction (interval 0 start) as [|r ? IH]. easy.
  revert E. cbn [all_worse]. destruct (snd t r) eqn:Et, (snd u r) eqn:Eu. cases; try easy.
  destruct Hs as [->|]; auto. revert G. rewrite Et, Eu. unfold worse. simpl. lia.
Qed.
Lemma span_pos t : spaced t -> 0 <= span t.
Proof. induction t; simpl; intuition lia. Qed.

Lemma clusters_match (w : nat) : forall t, spaced t -> span t <= w -> Exists (matches (span t) (through t)) (clusters w).
Proof.
  induction w; intros t Sp Hw.
  - destruct t. left. split. easy. now apply as_good_refl, (order_lemma One).
    destruct Sp as (?%span_pos & ? & ?%span_pos). simpl in *; lia.
  - cbn [clusters]. apply Exists_app. destruct (Z_le_dec (span t) w); auto. left. apply best_matches.
    destruct t as [|p b q]. simpl in *; lia. destruct Sp as (Sp & [] & Sq). cbn [span through] in *.
    pose proof (span_pos p Sp). pose proof (span_pos q Sq).
    pose proof (IHw p Sp ltac:(lia)) as (t & ? & ? & ?)%Exists_exists.
    pose proof (IHw q Sq ltac:(lia)) as (u & ? & ? & ?)%Exists_exists.
    apply Exists_flat_map, Exists_exists. exists t. split; auto.
    apply Exists_flat_map, Exists_exists. exists u. split; auto.
    replace (Z.of_nat (S w)) with (span p + b + span q) by lia. replace (_ - fst t - fst u) with b by lia.
    cases; try lia. left. split; auto. intros s. cbn [snd]. rewrite memo_eq. revert s.
    repeat apply andthen_good; auto using as_good_refl.
Qed.

Theorem list_lemma p D : (forall i, real (p i)) -> reaches start p D ->
  exists q, (forall i, In (q i) listed) /\ reaches start q D.
Proof.
  intros Re ((P & HP & Per) & Far).
  destruct (periodic_choice (fun i u => In u listed /\ as_good (snd (p i)) (snd u)) P HP) as [q Q].
  { intro i. enough (Exists (matches (fst (p i)) (snd (p i))) listed) as (u & ? & _ & ?)%Exists_exists by eauto.
    destruct (Re i) as (b & t & Hb & Sp & ? & ->). apply best_matches.
    pose proof (clusters_match (n - 2) t Sp ltac:(lia)) as (u & ? & ? & ?)%Exists_exists.
    apply Exists_flat_map, Exists_exists. exists u. split; auto. apply Exists_map, Exists_exists.
    exists b. split. now apply in_interval. split. simpl; lia. intro s. cbn [snd]. rewrite memo_eq. revert s.
    destruct Hb. repeat apply andthen_good; auto using as_good_refl. }
  assert (forall i, p (i mod P) = p i) as Mo.
  { intro i. rewrite Z.mod_eq by lia. generalize (i / P). apply both_ind. f_equal; lia.
    intro m. rewrite <- (Per (i - P * (m + 1))). now replace (i - P * (m + 1) + P) with (i - P * m) by ring. }
  exists q. split. apply Q. split. exists P. split; auto. apply Q.
  enough (forall h i s s', 0 <= s <= s' -> s' <= start -> trip p h i s <= trip q h i s') as G.
  { intro i. eapply Z.le_trans. apply (Far i). apply G; generalize delta_01; unfold start; lia. }
  induction h; intros i s s' ? ?; cbn [trip]. lia. destruct (Q i) as (_ & _ & G). rewrite Mo in G.
  destruct (real_orderly _ (Re i)) as [A B].
  generalize (A s) (B s s') (G s') (IHh (i + 1) (slot (snd (p i) s)) (slot (snd (q i) s'))). unfold worse. lia.
Qed.

(** From points with heights to stretches. *)
Section Cut.
Variable pt : nat -> Z -> bool.
Hypothesis Pat : pattern n l pt.
Notation J := (n - 2)%nat.
Notation pv := (prev n l pt).
Notation "! f" := (f n l pt H3 H1 Pat) (at level 9, only parsing).

Lemma pv_is j x : (j <= J)%nat -> pt j (pv j x) = true /\ pv j x < x.
Proof. intro Hj. split; now apply (!prev_hop). Qed.
Lemma pv_max i j x z : (i <= j <= J)%nat -> pt j z = true -> z < x -> z <= pv i x.
Proof. intros ? Hz. apply (hop_ge (pt i)). apply (!prev_hop); lia. apply (!pt_down _ j); auto; lia. Qed.
Lemma pv_rise i j x y : (i <= j <= J)%nat -> pv i x < y -> pv j x <= pv j y.
Proof.
  intros H ?. destruct (pv_is j x) as [E ?]. lia. generalize (pv_max i j x _ H E) (pv_max j j y _ ltac:(lia) E). lia.
Qed.

(* With the true heights, a probe in the slot s just after x gets to T or beyond. *)
Definition coasts T s x := x - s <= T /\ exists y, pt O y = true /\ x - s - 1 <= y <= T.
Fixpoint gets' T (m : nat) x := match m with O => coasts T (c - 1) x | S i => gets' T i (pv (Z.to_nat (i - delta)) x) end.
Definition gets T s x := if s <? c then coasts T s x else gets' T (Z.to_nat (s - c + 1)) x.
Definition gets_before T s x := gets T s (if s <? c then x else x + 1).

Lemma gets_hop T s x : c <= s -> gets T s x = gets T (s - 1) (pv (Z.to_nat (s - c - delta)) x).
Proof.
  intro. unfold gets. replace (Z.to_nat (s - c + 1)) with (S (Z.to_nat (s - c))) by lia. cbn [gets'].
  rewrite Z2Nat.id by lia. cases; try lia. replace s with c by lia. now rewrite Z.sub_diag.
  do 2 f_equal; lia.
Qed.

Lemma gets_lower T s : s <= start -> forall x y, y <= x -> gets T s x -> gets T s y.
Proof.
  assert (forall s x y, y <= x -> coasts T s x -> coasts T s y) as Co.
  { intros r x y ? (? & z & ? & ?). split. lia. exists z. split; auto; lia. }
  unfold gets, start. intro. cases. apply Co. assert (Z.to_nat (s - c + 1) <= n - 2 + delta) as B by lia.
  induction (Z.to_nat (s - c + 1)) as [|i IH]. apply Co. intros x y ?. apply IH. lia.
  apply (pv_rise (Z.to_nat (i - delta))). lia. generalize (proj2 (pv_is (Z.to_nat (i - delta)) y ltac:(lia))). lia.
Qed.

Definition sound (f : part) (A B : Z -> Z -> Z -> Prop) x y := forall T s, 0 <= s <= start -> A T s x ->
  x - travel (f s) <= T \/ travel (f s) = x - y /\ B T (slot (f s)) y.

Lemma andthen_sound f g A B C x y z : orderly f -> orderly g ->
  sound f A B x y -> sound g B C y z -> sound (andthen f g) A C x z.
Proof.
  intros [F _] [G _] Sf Sg T s Hs H. rewrite andthen_eq. cbn [fst snd]. generalize (F s) (G (slot (f s))). intros.
  destruct (Sf T s Hs H) as [|[? E]]. left; lia. destruct (Sg T (slot (f s))) as [|[]]; auto. lia. left; lia.
  right. split; auto. lia.
Qed.

Lemma across_sound x : sound (across (x - pv O x)) gets gets_before x (pv O x).
Proof.
  intros T s Hs. destruct (pv_is O x) as [_ ?]. lia. unfold across. destruct (Z.leb_spec c s).
  - intro G. right. split; auto. unfold gets_before. cbn [fst]. cases. lia. revert G. apply gets_lower; lia.
  - unfold gets_before, gets at 1. destruct (Z.ltb_spec s c). 2: lia. intros (? & y & Hy & ?).
    generalize (pv_max O O x y ltac:(lia) Hy). cases; cbn [fst snd] in *; try lia; intro; try (left; lia).
    right. split; auto. unfold gets. cases; try lia. split. lia. exists y. split; auto; lia.
Qed.

(* The point x may be given any height up to its true one. *)
Lemma point_sound (j : nat) h x : (j <= J)%nat -> h <= j -> pt j x = true -> sound (point h) gets_before gets x x.
Proof.
  intros ? ? Hx T s Hs. unfold gets_before, point. cases; try lia; cbn [andb fst snd]; intro G; right; (split; [lia|]); auto.
  - rewrite gets_hop, (!prev_next), (!pt_down _ j) in G; auto; lia.
  - revert G. apply gets_lower; lia.
Qed.

Lemma cluster_sound j : (j <= J)%nat -> forall x, pt O x = true -> exists t, spaced t /\ span t = x - pv j (x + 1) /\
  sound (through t) gets_before gets_before x (pv j (x + 1)).
Proof.
  induction j; intros Hj x Hx.
  { exists One. rewrite (!prev_next), Hx by auto. split. easy. split. simpl; lia. right. split; auto. simpl; lia. }
  specialize (IHj ltac:(lia)). remember (pv (S j) (x + 1)) as y eqn:E.
  assert (exists m : nat, x - y < m) as [m Hm] by (exists (Z.to_nat (x - y + 1)); lia).
  revert x Hx E Hm. induction m; intros x Hx E Hm; destruct (pv_is (S j) (x + 1) Hj) as [Hy ?]; rewrite <- E in *. lia.
  destruct (IHj x Hx) as (p & ? & ? & ?). destruct (pv_is j (x + 1)) as [Hz ?]. lia.
  pose proof (pv_max j (S j) (x + 1) y ltac:(lia) Hy ltac:(lia)). set (z := pv j (x + 1)) in *. clearbody z.
  destruct (Z.eq_dec z y) as [->|]. eauto. destruct (pv_is O z) as [Hw ?]. lia.
  pose proof (pv_max O (S j) z y ltac:(lia) Hy ltac:(lia)). pose proof (!prev_near O z ltac:(lia)).
  destruct (IHm (pv O z)) as (q & ? & ? & ?); auto. 2: lia.
  { generalize (pv_rise (S j) (S j) (x + 1) (pv O z + 1)) (pv_rise (S j) (S j) (pv O z + 1) (x + 1))
      (proj2 (pv_is (S j) (pv O z + 1) Hj)). lia. }
  assert (x - y <= S j). { apply Pat with (j := S j); auto. intros w ?. apply (!prev_hop (S j) (x + 1) Hj). lia. }
  assert (1 <= z - pv O z) by lia.
  exists (Join p (z - pv O z) q). cbn [spaced span through]. split. repeat split; auto; lia. split. lia.
  apply andthen_sound with gets z; auto. apply andthen_sound with gets_before z; auto.
  apply point_sound with j; auto; lia. apply andthen_sound with gets_before (pv O z); auto using across_sound.
Qed.

Lemma stretch_sound x : exists t, real t /\ sound (snd t) gets gets x (pv J x).
Proof.
  destruct (pv_is O x) as [Hy ?]. lia. destruct (cluster_sound J (le_n _) _ Hy) as (q & ? & E & G).
  replace (pv J (pv O x + 1)) with (pv J x) in *.
  2: generalize (pv_rise O J x (pv O x + 1)) (pv_rise J J (pv O x + 1) x) (proj2 (pv_is J (pv O x + 1) (le_n _))); lia.
  destruct (pv_is J x (le_n _)) as [T _]. assert (1 <= x - pv O x) by lia.
  eexists. split. exists (x - pv O x), q. split. generalize (!prev_near O x); lia. split; auto. split; [|reflexivity].
  - enough (pv O x - pv J x <= J) by lia. apply Pat with (j := J); auto. intros w ?. apply (!prev_hop J x); lia.
  - apply andthen_sound with gets_before (pv O x); auto using across_sound.
    apply andthen_sound with gets_before (pv J x); auto. apply point_sound with J; auto; lia.
Qed.

Lemma gets_start T p : pt J p = true -> (forall e, probe d n pt p e -> coasts T (c - 1) e) -> gets T start p.
Proof.
  intros Tp H. pose proof delta_01. unfold gets, start. cases. lia.
  replace (Z.to_nat _) with (J + Z.to_nat delta)%nat by lia.
  assert (forall y, hops pt J p y -> gets' T (Z.to_nat delta) y) as G.
  { intros y Hy. revert H. unfold probe, delta. case d; intro H. now apply H.
    apply H. split; auto. exists y. split; auto. replace (Z.to_nat _) with O by lia. apply (!prev_hop); lia. }
  clear Tp H. revert p G. generalize (le_n J). generalize J at 1 3 4.
  intro j. induction j; intros Hj p G. now apply G. cbn [Nat.add gets']. replace (Z.to_nat (_ - delta)) with j by lia.
  apply IHj. lia. intros y ?. apply G. exists (pv j p). split; auto. apply (!prev_hop); lia.
Qed.

Theorem cut D : (forall p e, probe d n pt p e -> coasts (p - D) (c - 1) e) ->
  exists p, (forall i, real (p i)) /\ reaches start p D.
Proof.
  intro Far. pose proof Pat as ((P & HP & Per) & _ & (p0 & T0) & _). pose proof delta_01.
  assert (forall j x, (j <= J)%nat -> pv j (x + P) = pv j x + P) as PvP.
  { intros j x Hj. destruct (pv_is j x Hj) as [A ?], (pv_is j (x + P) Hj) as [B ?]. rewrite <- Per in A by auto.
    rewrite <- (Z.sub_add P (pv j (x + P))), Per in B by auto.
    generalize (pv_max j j (x + P) _ ltac:(lia) A) (pv_max j j x _ ltac:(lia) B). lia. }
  assert (forall T s x, s <= start -> gets T s x -> gets (T + P) s (x + P)) as Shift.
  { assert (forall T s x, coasts T s x -> coasts (T + P) s (x + P)) as Co.
    { intros T s x (? & y & ? & ?). split. lia. exists (y + P). rewrite Per by lia. split; auto; lia. }
    unfold gets, start. intros T s x ?. cases. apply Co. assert (Z.to_nat (s - c + 1) <= n - 2 + delta) as B by lia.
    revert x. induction (Z.to_nat (s - c + 1)) as [|i IH]; intro x. apply Co. cbn [gets']. rewrite PvP by lia. apply IH; lia. }
  set (tp := fun m : nat => Nat.iter m (pv J) p0).
  assert (forall m, pt J (tp m) = true) as Top by (intros [|m]; auto; now apply pv_is).
  assert (forall m : nat, (exists Q : nat, tp Q = p0 - P) \/ p0 - P < tp m <= p0 - m) as G.
  { induction m as [|m [|]]; auto. right; simpl; lia. destruct (Z.eq_dec (tp (S m)) (p0 - P)); eauto. right.
    change (tp (S m)) with (pv J (tp m)) in *. rewrite <- (Z.sub_add P p0), Per in T0 by auto.
    generalize (pv_max J J (tp m) _ ltac:(lia) T0) (proj2 (pv_is J (tp m) (le_n _))). lia. }
  destruct (G (Z.to_nat P)) as [[Q EQ]|]. 2: lia. clear G. assert (0 < Q) as HQ by (destruct Q; simpl in *; lia).
  destruct (periodic_choice (fun i t => real t /\ sound (snd t) gets gets (tp (Z.to_nat i)) (tp (S (Z.to_nat i)))) Q HQ) as [p R].
  { intro. apply stretch_sound. }
  exists p. split. apply R. split. exists Q. split; auto. apply R.
  set (X := fun i => tp (Z.to_nat (i mod Q))).
  assert (forall (h : nat) i s, 0 <= s <= start -> 0 <= trip p h i s /\
            forall T, s <= h -> gets T s (X i) -> X i - T <= trip p h i s) as G.
  { induction h; intros i s Hs; cbn [trip].
    - split. lia. intros T ?. unfold gets. cases. 2: lia. intros []. lia.
    - destruct (R i) as (_ & Re & So). pose proof (proj1 (real_orderly _ Re) s ltac:(lia)).
      pose proof (real_drops _ s Re). destruct (IHh (i + 1) (slot (snd (p i) s))) as [? IH]. lia.
      split. lia. intros T ? G. destruct (So T s Hs G) as [|[E G']]; fold (X i) in *. lia.
      pose proof (Z.mod_pos_bound i Q HQ). unfold X in IH. rewrite <- Zplus_mod_idemp_l in IH.
      destruct (Z.eq_dec (i mod Q + 1) Q) as [W|].
      + rewrite W, Z_mod_same_full in IH. replace (S (Z.to_nat (i mod Q))) with Q in * by lia.
        apply Shift in G'. 2: lia. rewrite EQ, Z.sub_add in G'. apply IH in G'. 2: lia.
        change (tp (Z.to_nat 0)) with p0 in G'. lia.
      + rewrite Z.mod_small in IH by lia. replace (Z.to_nat (i mod Q + 1)) with (S (Z.to_nat (i mod Q))) in IH by lia.
        apply IH in G'; lia. }
  intro i. assert (0 <= start) by (unfold start; lia). destruct (G (Z.to_nat start) i start) as [_ E]. lia.
  specialize (E (X i - D) ltac:(lia) (gets_start _ _ (Top _) (Far _))). lia.
Qed.
End Cut.

(* The probe lemma as patterns.md states it, with coasting and without. *)
Theorem stretch_lemma M x D : c = l \/ c = 1 -> window_cycle Alg3 d n l M x -> D <= M + c - n ->
  exists p, (forall i, real (p i)) /\ reaches start p D.
Proof.
  intros Cc C HD. destruct (probe_lemma d n l M x H3 H1 C) as (pt & Pat & R). apply (cut pt Pat).
  intros p e Pr. destruct (R p e Pr) as (? & y & ? & ? & ?). split. lia.
  destruct Cc. exists y; split; auto; lia. exists e. split. 2: lia.
  assert (forall j x, pt j x = true -> hops pt j x e -> pt O e = true) as G.
  { induction j; intros z Hz G. now rewrite G. destruct G as (w & (_ & ? & _) & ?). eauto. }
  destruct Pr as [T Pr]. revert Pr. case d. now apply G. now intros (w & _ & _ & ? & _).
Qed.
End Parts.
