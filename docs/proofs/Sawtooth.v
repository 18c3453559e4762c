(* Three eighths is too little: the 256 trees of generated/Trees.v meet the condition of the blow-up lemma.

   Cutting the widest nodes of a tree, one width after another, gives a table of pairs (low, h): strides of at
   least low cross the tree in h hops. The probe is followed with these tables. It passes some 19 million
   stretches, but whole periods in which no entry changes are taken at once. *)
Require Export BlowUp Trees.

(** The tree of a list of rules. *)
Fixpoint rule (rules : list (Z * Z * Z)) w :=
  match rules with [] => Z.div2 w | (a, b, x) :: rest => if (a <=? w) && (w <=? b) then x else rule rest w end.
Definition child rules w := Z.max 1 (Z.min (w - 1) (rule rules w)).

Section Tree.
Variable rules : list (Z * Z * Z).
Fixpoint grow (fuel : nat) w := match fuel with O => Unit | S f =>
  if w <=? 1 then Unit else Cut (grow f (child rules w)) (grow f (w - child rules w)) end.
Definition grown w := grow (Z.to_nat w) w.

Lemma child_range w : 1 < w -> 1 <= child rules w < w.
Proof. unfold child. lia. Qed.
Lemma grown_cut w : 1 < w -> grown w = Cut (grown (child rules w)) (grown (w - child rules w)).
Proof.
  assert (forall (f g : nat) w, w <= f -> w <= g -> grow f w = grow g w) as Fuel.
  { induction f; intros [|g] x ? ?; cbn [grow]; cases; auto; try lia. pose proof (child_range x). f_equal; apply IHf; lia. }
  intro. pose proof (child_range w). unfold grown. replace (Z.to_nat w) with (S (Z.to_nat (w - 1))) by lia.
  cbn [grow]. cases. lia. f_equal; apply Fuel; lia.
Qed.
Lemma grown_width w : 1 <= w -> width (grown w) = w.
Proof.
  assert (forall (f : nat) w, 1 <= w <= f -> width (grow f w) = w) as G. 2: intro; apply G; lia.
  induction f; intros x ?; cbn [grow]; cases; cbn [width]; try lia. pose proof (child_range x). rewrite !IHf; lia.
Qed.

(* A frontier lists widths, each with its number of nodes, and the widest first. *)
Definition over (f : Z -> Z) (fr : list (positive * positive)) := fold_right (fun '(w, k) r => Zpos k * f (Zpos w) + r) 0 fr.
Fixpoint add w k (fr : list (positive * positive)) := match fr with [] => [(w, k)] | (u, m) :: rest =>
  match (w ?= u)%positive with Gt => (w, k) :: fr | Eq => (u, k + m)%positive :: rest | Lt => (u, m) :: add w k rest end end.
Definition widest (fr : list (positive * positive)) := fold_right (fun '(w, _) => Z.max (Zpos w)) 4000 fr.
Fixpoint counts (fuel : nat) fr := (widest fr, over (fun _ => 1) fr) :: match fuel, fr with
  | S f, (w, k) :: rest => if Zpos w <=? 4000 then [] else
    let x := child rules (Zpos w) in counts f (add (Z.to_pos x) k (add (Z.to_pos (Zpos w - x)) k rest))
  | _, _ => [] end.

Lemma over_add f w k fr : over f (add w k fr) = Zpos k * f (Zpos w) + over f fr.
Proof.
  induction fr as [|[u m] r IH]. easy. cbn [add]. destruct (Pos.compare_spec w u) as [->| |]; unfold over in *; cbn [fold_right]; lia.
Qed.
Definition entry_ok t (e : Z * Z) := 1 <= fst e /\ pieces t (fst e) <= snd e.
Lemma counts_sound t fuel : forall fr, (forall s, pieces t s <= over (fun w => pieces (grown w) s) fr) ->
  Forall (entry_ok t) (counts fuel fr).
Proof.
  assert (forall fr, 1 <= widest fr /\ forall s, widest fr <= s -> over (fun w => pieces (grown w) s) fr = over (fun _ => 1) fr) as Fit.
  { induction fr as [|[w k] r [? IH]]. easy. unfold widest, over in *. cbn [fold_right]. split. lia.
    intros s ?. rewrite IH, pieces_one; rewrite ?grown_width; lia. }
  induction fuel; intros fr H; (constructor; [split; cbn [fst snd]; [apply Fit|rewrite <- (proj2 (Fit fr) (widest fr)); easy]|]); auto.
  fold counts. destruct fr as [|[w k] r]; auto. cases; auto. apply IHfuel. intro s. pose proof (child_range (Zpos w)).
  eapply Z.le_trans. apply H. rewrite !over_add, !Z2Pos.id by lia. unfold over. cbn [fold_right]. rewrite grown_cut by lia.
  generalize (Z.mul_le_mono_nonneg_l _ _ (Zpos k) ltac:(lia)
    (pieces_cut (grown (child rules (Zpos w))) (grown (Zpos w - child rules (Zpos w))) s)). lia.
Qed.
End Tree.

(** Following the probe.  For each tree, its length and what is left of its table. *)
Definition tables := list (Z * list (Z * Z)).
Definition describes (trees : list cuts) (ts : tables) := Forall2 (fun t e => fst e = width t /\ Forall (entry_ok t) (snd e)) trees ts.

Fixpoint settle s (tb : list (Z * Z)) := match tb with [] => [] | (low, h) :: rest => if low <=? s - h then tb else settle s rest end.
(* One period: the distance covered, and the new tables and stride if the probe gets through. *)
Fixpoint lap (ts : tables) s : Z * option (tables * Z) := match ts with [] => (0, Some ([], s)) | (L, tb) :: rest =>
  match settle s tb with [] => (0, None) | ((_, h) :: _) as tb' =>
    let (R, o) := lap rest (s - h) in (L + R, match o with Some (ts', s') => Some ((L, tb') :: ts', s') | None => None end) end end.
(* The greatest low and the sum of the h, over the first entries. *)
Fixpoint pace (ts : tables) := match ts with
  | [] => Some (0, 0)
  | (_, (low, h) :: _) :: rest => match pace rest with Some (m, c) => Some (Z.max low m, h + c) | None => None end
  | _ => None end.
Definition skips ts s := match pace ts with
  | Some (m, c) => if (0 <? c) && (m <=? s) then ((s - m) / c, c) else (0, 0) | None => (0, 0) end.
Fixpoint follow (fuel : nat) P ts s := match fuel with O => 0 | S f =>
  let (q, c) := skips ts s in let (R, o) := lap ts (s - q * c) in
  q * P + R + match o with Some (ts', s') => follow f P ts' s' | None => 0 end end.

Lemma descends_app A B m e : forall s, descends A s m -> descends B m e -> descends (A ++ B) s e.
Proof. induction A; intro s. now intros <-. intros (s' & ? & ? & ?) ?. exists s'. auto. Qed.
Lemma descends_cons t low h s rest e : entry_ok t (low, h) -> low <= s - h -> descends rest (s - h) e -> descends (t :: rest) s e.
Proof. intros [? ?] ? ?. cbn [fst snd] in *. exists (s - h). generalize (pieces_falls t low (s - h)). repeat split; auto; lia. Qed.

Lemma lap_sound trees ts : describes trees ts -> forall s, match lap ts s with
  | (R, Some (ts', e)) => R = extent trees /\ describes trees ts' /\ descends trees s e
  | (R, None) => exists A B e, trees = A ++ B /\ R = extent A /\ descends A s e end.
Proof.
  induction 1 as [|t [L tb] trees ts [EL Ok] _ IH]; intro s; cbn [lap fst snd] in *. repeat split; constructor.
  assert (Forall (entry_ok t) (settle s tb) /\ match settle s tb with (low, h) :: _ => low <= s - h | _ => True end) as [Ok' Fit].
  { induction Ok as [|[low h] r]; cbn [settle]; cases; auto. }
  destruct (settle s tb) as [|[low h] r]. now exists [], (t :: trees), s.
  pose proof (fun rest e => descends_cons t low h s rest e (Forall_inv Ok') Fit) as Go.
  specialize (IH (s - h)). destruct (lap ts (s - h)) as [R [[ts' e]|]]; subst L.
  - destruct IH as (-> & ? & ?). split. easy. split; auto. constructor; auto.
  - destruct IH as (A & B & e & -> & -> & ?). exists (t :: A), B, e. auto.
Qed.
Lemma skips_sound trees ts s : describes trees ts ->
  exists h : nat, fst (skips ts s) = h /\ descends (concat (repeat trees h)) s (s - h * snd (skips ts s)).
Proof.
  intro De. assert (forall m c, pace ts = Some (m, c) -> 0 <= c /\ forall s, m <= s - c -> descends trees s (s - c)) as One.
  { clear s. induction De as [|t [L [|[low h] r]] trees ts [_ Ok] _ IH]; intros m c; cbn [pace snd] in *; try easy.
    intros [= <- <-]; split; simpl; lia. destruct (pace ts) as [[m' c']|]. 2: easy. intros [= <- <-].
    destruct (IH _ _ eq_refl) as [? G]. apply Forall_inv in Ok. split. generalize (pieces_pos t low) (proj2 Ok). simpl; lia.
    intros s ?. apply (descends_cons t low h); auto. lia. rewrite Z.sub_add_distr. apply G. lia. }
  unfold skips. destruct (pace ts) as [[m c]|]; cases; cbn [andb fst snd]; try (exists O; simpl; lia).
  destruct (One _ _ eq_refl) as [_ G]. exists (Z.to_nat ((s - m) / c)). pose proof (Z.div_pos (s - m) c). split. lia.
  assert (forall (h : nat) s, m <= s - h * c -> descends (concat (repeat trees h)) s (s - h * c)) as K.
  { induction h; intros r ?. simpl; lia. apply descends_app with (r - c). apply G; nia.
    replace (r - S h * c) with (r - c - h * c) by lia. apply IHh. lia. }
  apply K. rewrite Z2Nat.id by lia. generalize (Z.mul_div_le (s - m) c). lia.
Qed.

Lemma follow_sound trees fuel : forall ts s, describes trees ts -> exists A B (h : nat) e, trees = A ++ B /\
  descends (concat (repeat trees h) ++ A) s e /\ follow fuel (extent trees) ts s = h * extent trees + extent A.
Proof.
  induction fuel as [|f IH]; intros ts s De. now exists [], trees, O, s. cbn [follow].
  destruct (skips_sound trees ts s De) as (h & E & Sk). destruct (skips ts s) as [q c]. cbn [fst snd] in *. subst q.
  pose proof (lap_sound trees ts De (s - h * c)) as Lap. destruct (lap ts _) as [R [[ts' s']|]].
  - destruct Lap as (-> & De' & ?). destruct (IH ts' s' De') as (A & B & g & e & ? & ? & ->).
    exists A, B, (h + S g)%nat, e. repeat split; auto. 2: lia. rewrite repeat_app, concat_app. cbn [repeat concat].
    rewrite <- !app_assoc. eauto using descends_app.
  - destruct Lap as (A & B & e & ? & -> & ?). exists A, B, h, e. repeat split; eauto using descends_app. lia.
Qed.

(* The distance that the probe covers from the stride S, less one period. *)
Definition net_range (spec : list (Z * list (Z * Z * Z))) S :=
  let ts := map (fun '(L, rules) => (Zpos (Z.to_pos L), counts rules 1000 [(Z.to_pos L, 1%positive)])) spec in
  let P := fold_right (fun e r => fst e + r) 0 ts in follow (100 * 1000) P ts S - P.

Theorem net_range_fails spec S d (n : nat) l k tau : 3 <= n -> 1 <= tau -> tau * S + 2 <= n -> 1 <= l < k -> n < k ->
  k + l <= n + tau * tau * net_range spec S -> fails Alg3 d n l k.
Proof.
  unfold net_range. generalize (100 * 1000)%nat. intro f. generalize 1000%nat. intro g. set (ts := map _ spec).
  assert (exists trees, describes trees ts) as [trees De].
  { subst ts. induction spec as [|[L rules] r [trees ?]]. now exists []; constructor.
    exists (grown rules (Zpos (Z.to_pos L)) :: trees). constructor; auto. cbn [fst snd]. split. rewrite grown_width; lia.
    apply counts_sound. intro s. unfold over. cbn [fold_right]. lia. }
  clearbody ts. replace (fold_right _ 0 ts) with (extent trees) by (induction De as [|? ? ? ? [? _]]; simpl; lia).
  destruct (follow_sound trees f ts S De) as (A & B & h & e & -> & Go & ->). intros.
  apply (blow_up_lemma d n l k A B h S e tau); auto. rewrite (extent_app _ A).
  assert (forall trees m, extent (concat (repeat trees m)) = m * extent trees) as ->; auto.
  induction m; cbn [repeat concat]. easy. rewrite extent_app. lia.
Qed.

(** The finite check, and the theorems. *)
Lemma sawtooth_range : net_range sawtooth 37795000 = 535674090836956.
Proof. vm_cast_no_check (eq_refl 535674090836956). Qed.

Theorem sawtooth_ring : Sawtooth_ring.
Proof. intros d n l k ? ? ? ?. apply (net_range_fails sawtooth 37795000) with 1; rewrite ?sawtooth_range; lia. Qed.

Theorem beyond_three_eighths : Beyond_three_eighths.
Proof.
  intros d n l k ? ? Hk. assert (100000000 * (k + l) <= 37500058 * n * n - 2840000000000000 * n) as K by (Z.div_mod_to_equations; lia).
  clear Hk. assert (75000000 <= n) by nia.
  assert (exists tau, tau * 37795000 + 2 <= n <= tau * 37795000 + 37795001) as [tau Ht].
  { exists ((n - 2) / 37795000). Z.div_mod_to_equations. lia. }
  apply (net_range_fails sawtooth 37795000) with tau; rewrite ?sawtooth_range; try lia.
  generalize (Z.square_le_mono_nonneg (n - 37795001) (tau * 37795000)) (Z.square_nonneg tau). lia.
Qed.
