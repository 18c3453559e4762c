(* The walks theorem on one ring, as a program: [ring_ceiling] computes a bound on K from any tiers.

   One pass over the strides, from the longest down, gives Phi. A box of stretches is judged by an imaginary
   stretch that is as long as its longest and as easy to cross as its easiest. The argument by walks holds for
   that one too. *)
Require Export Boxes.

(* Lists over the strides k, ..., 1: each s with s (s + 1) / 2, and the budgets up to s. *)
Fixpoint strides (k : nat) := match k with O => [] | S j => (Z.of_nat k, k * (k + 1) / 2) :: strides j end.
Fixpoint sums v (k : nat) := match k with O => [] | S j => let r := sums v j in hd 0 r + beta v k :: r end.

Lemma sums_eq v k : forall h, nth h (sums v k) 0 = upto (beta v) (k - h).
Proof.
  induction k; intros [|h]; try easy. 2: apply IHk. specialize (IHk O). rewrite Nat.sub_0_r in *.
  cbn [nth sums upto]. rewrite <- IHk. now destruct (sums v k).
Qed.

Definition quotient a s := if a <? s then 0 else if a <? 2 * s then 1 else a / s.
Lemma quotient_eq a s : 0 <= a -> quotient a s = a / s.
Proof. intro. unfold quotient. cases; auto. now rewrite Z.div_small. apply Z.div_unique with (a - s); lia. Qed.

(* What all tiers share: s, g(s), and c(s) below the threshold.  a and b are the parts, less one. *)
Definition steps G L a b := map (fun '(s, t) =>
  (s, Z.min G t, if L <=? s then 1%nat else Z.to_nat (Z.min 1000 (quotient a s + quotient b s + 2)))).
Fixpoint scan L Q (st : list (Z * Z * nat)) (r : list Z) m := match st, r with
  | (s, g, c) :: st', B :: r' =>
    if Q <=? s then
      let e := g - (B - nth (if L <=? s then 1 else 2) r 0) in
      let m := Z.max (if s =? L - 1 then Z.max e (g - (B - nth 1 r 0)) else e) m in scan L Q st' r' m + (e + m)
    else scan L Q st' r' m + Z.max 0 (g - (B - nth c r 0))
  | _, _ => 0 end.

Lemma scan_eq N G L x y v (k : nat) : (1 < L -> 1 <= x /\ 1 <= y) -> k < N ->
  forall m, (threshold v <= k -> m = worst N G L x y v (k + 1)) ->
  scan L (threshold v) (steps G L (x - 1) (y - 1) (strides k)) (sums v k) m = upto (charged N G L x y v) k.
Proof.
  intro Hxy. induction k; intros Hk m Hm. easy.
  assert (forall h : nat, Z.min G (S k * (S k + 1) / 2) - (nth 0 (sums v (S k)) 0 - nth h (sums v (S k)) 0) = surplus G v (S k) h) as Su.
  { intros. rewrite !sums_eq, Nat.sub_0_r. unfold surplus, spent. rewrite Nat2Z.id.
    now replace (Z.to_nat (S k - h)) with (S k - h)%nat by lia. }
  unfold steps in *. cbn [strides sums map scan upto] in *. change (nth 0 (?a :: ?r) 0) with a in Su. rewrite !Su. clear Su.
  unfold charged at 2. destruct (Z.leb_spec (threshold v) (S k)).
  - replace (Z.of_nat (if L <=? S k then 1 else 2)) with (needs L x y v (S k)) by (unfold needs; cases; lia).
    change (Z.of_nat 1) with 1. fold (regular G L x y v (S k)) (either G L x y v (S k)).
    replace (Z.max _ m) with (worst N G L x y v (S k)). rewrite IHk; try lia. intro; f_equal; lia.
    rewrite Hm by auto. unfold worst. now replace (Z.to_nat (N - S k)) with (S (Z.to_nat (N - (S k + 1)))) by lia.
  - rewrite IHk by lia. unfold regular. do 3 f_equal. unfold needs. cases; try lia. rewrite !quotient_eq by lia.
    generalize (Z.div_pos (x - 1) (S k)) (Z.div_pos (y - 1) (S k)). lia.
Qed.

(* The stretches with i <= L - 1 <= i' and j <= x - 1 <= j'. *)
Definition box_ratio tiers base (rows : list (tier * list Z)) i i' j j' :=
  let st := steps (i' + 1) (i + 1) j (Z.max (i - j') ((i + 1) / 2) - 1) base in
  fold_right (fun '(v, r) t => weight v * (births (i + 1) v * nth 0 r 0 + scan (i + 1) (threshold v) st r 0) + t) 0 rows
  / weighted tiers (births (i + 1)).
Definition ring_ceiling (n : nat) l tiers :=
  let N := n + l - 2 in let k := Z.to_nat (N - 1) in
  boxes (box_ratio tiers (strides k) (map (fun v => (v, sums v k)) tiers)) 64 0 (N - 1) 0 (N / 2) 0 + n.

Theorem ring_ceiling_sound (n : nat) l tiers : 3 <= n -> 1 <= l -> proper (n + l - 2) tiers ->
  at_most n l (ring_ceiling n l tiers).
Proof.
  intros Hn Hl Lv. apply cheap_ceiling with tiers; auto. set (N := n + l - 2) in *. intros L x ? ? ?.
  set (D := boxes _ _ _ _ _ _ _). pose proof (Z.le_refl D) as K. unfold D at 1 in K. clearbody D.
  apply (boxes_sound _ (L - 1) (x - 1)) in K as (i & i' & j & j' & ? & ? & ? & ? & K); try (Z.div_mod_to_equations; lia).
  unfold box_ratio in K. set (y := Z.max _ _) in K.
  assert (1 < i + 1 -> 1 <= y <= L - x) by (unfold y; Z.div_mod_to_equations; lia). clearbody y.
  exists (i' + 1), (i + 1), (j + 1), y. repeat split; try lia. apply ratio_lt. eauto using births_pos.
  eapply Z.le_trans. 2: exact K. apply Z.eq_le_incl. f_equal. clear K Lv.
  induction tiers as [|v r IH]. easy. cbn [map weighted fold_right]. f_equal; [f_equal|apply IH]. unfold Phi. f_equal.
  - now rewrite sums_eq, Nat.sub_0_r.
  - rewrite <- (scan_eq N _ _ _ _ _ _) with (m := 0); try lia. now rewrite Z.add_simpl_r.
    intro. unfold worst. now replace (Z.to_nat (N - (_ + 1))) with O by lia.
Qed.

(* The standard tiers on one ring, with the budgets standard_tiers down. *)
Definition standard_tiers N := map (fun t => Build_tier ((threshold t * N + 59) / 60) (weight t)
                                        (fun s => beta t (s * 60 / N) * N / 4000)) standard.
Lemma standard_proper N : 5 <= N -> proper N (standard_tiers N).
Proof. split. easy. intros v [<-|[<-|[<-|[]]]]; cbn [threshold weight listed_tier]; Z.div_mod_to_equations; lia. Qed.

(* Tiers as a certificate has them: a threshold, a weight, and the budgets from the stride 1 on. *)
Definition certified := map (fun '(q, w, budgets) => Build_tier q w (fun s => nth (Z.to_nat (s - 1)) budgets 0)).

Theorem fitted_ceiling (n : nat) l K given : let tiers := certified given in
  (3 <=? n) && (1 <=? l) && negb (length tiers =? 0)%nat &&
  forallb (fun v => (3 <=? threshold v) && (threshold v <? n + l - 2) && (0 <? weight v)) tiers &&
  (ring_ceiling n l tiers =? K) = true -> at_most n l K.
Proof.
  intros tiers [[[Size Some]%andb_true_iff Each]%andb_true_iff <-%Z.eqb_eq]%andb_true_iff.
  apply ring_ceiling_sound; try lia. split. now destruct tiers.
  intros v Hv. rewrite forallb_forall in Each. specialize (Each v Hv). cbv beta in Each. lia.
Qed.
