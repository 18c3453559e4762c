(* Merging in stages, as in docs/methods/constructions.md, and the lower bound 3 n^2 / 8 - O(n).

   In these patterns level j has a point at each multiple of one number b j. So the hop to height j covers exactly
   b j, and the run lemma gives the k that fails. A period near 3 n / 4, made of about the square root of n
   blocks, gives three eighths. *)
Require Export Run.

(* Lemma 5.5 of the report at n = 3, which the run lemma does not cover. *)
Lemma three_machines d l : 1 <= l -> fails Alg3 d 3 l (l + 2).
Proof.
  intro H. set (X := fun a b c (i : nat) => match i with O => a | 1%nat => b | _ => c end : Z).
  assert (forall a b c a' b' c' j, in_window 3 l (l + 2) (X a b c) ->
    window_rule Alg3 3 l (l + 2) (X a b c) j (X a' b' c' j) ->
    (j <> O -> a' = a) /\ (j <> 1%nat -> b' = b) /\ (j <> 2%nat -> c' = c) ->
    reach Alg3 d 3 l (l + 2) (X a b c) (X a' b' c')) as R.
  { intros. apply reach_one with j; auto; try lia. intros [|[|[|]]] ? ?; simpl; lia. }
  apply rounds_fail with (fun q => X (q * l + 2 * l + 2) (q * l + l + 1) (q * l)); try lia. 2: unfold X; nia.
  intro q. apply reach_trans with (X (q * l + 2 * l + 2) (q * l + l + 1) (q * l + l)); try lia.
  2: apply reach_trans with (X (q * l + 2 * l + 2) (q * l + 2 * l + 1) (q * l + l)); try lia.
  1: apply R with 2%nat. 4: apply R with 1%nat. 7: apply R with O.
  all: try lia; unfold in_window, window_rule, X, keep; cbn [Nat.sub]; try lia.
  all: split; [intros [|[|]] ?|]; lia.
Qed.

(* Level j has a point at each multiple of b j. *)
Lemma blocks_fail (n : nat) l (b : nat -> Z) : 4 <= n -> 1 <= l -> b O = l ->
  (forall j, l <= b j <= l + j) -> (forall j, (b j | b (S j))) ->
  fails Alg3 Central n l (n - 1 + sum b (n - 2)).
Proof.
  intros Hn Hl B0 Bj Dv. set (pt := fun j x => x mod b j =? 0).
  assert (forall j x, pt j x = true <-> (b j | x)) as Pt.
  { intros. unfold pt. rewrite Z.eqb_eq. apply Z.mod_divide. specialize (Bj j); lia. }
  assert (forall i j, (i <= j)%nat -> (b i | b j)) as Dw by (induction 1; eauto using Z.divide_refl, Z.divide_trans).
  assert (forall j x y, (b j | x) -> (b j | y) -> x < y -> x + b j <= y) as Far.
  { intros j x y [p ->] [q ->]. specialize (Bj j). intro. assert (p < q) by nia. nia. }
  assert (forall j x y, (b j | x) -> hop (pt j) x y -> y = x - b j) as Hop.
  { intros j x y Hx H. pose proof H as (? & Hy & _). apply Pt in Hy.
    generalize (Far j y x Hy Hx) (Bj j) (hop_ge _ _ _ (x - b j) H ltac:(apply Pt, Z.divide_sub_r; easy)). lia. }
  assert (forall j x e, (b j | x) -> hops pt j x e -> e = x - sum b j) as Hops.
  { induction j; intros x e Hx H. simpl in *; lia. destruct H as (y & H & G).
    apply IHj in G. apply Hop in H. cbn [sum]; lia. eauto using Z.divide_trans. apply Pt, H. }
  assert (forall j, (l | sum b j) /\ j * l <= sum b j) as Sum.
  { induction j; cbn [sum]. split. apply Z.divide_0_r. lia. split. apply Z.divide_add_r. easy.
    rewrite <- B0. apply Dw; lia. specialize (Bj j). lia. }
  assert (forall j, spans pt j j) as Sp.
  { intros j x y Hx Hy F. apply Pt in Hx, Hy. assert (b j | x + b j) as D by now apply Z.divide_add_r.
    generalize (Far O y (x + b j) Hy ltac:(eapply Z.divide_trans; [apply Dw|exact D]; lia)) (Bj j).
    apply Pt in D. specialize (F (x + b j)). rewrite D in F. lia. }
  destruct (Sum (n - 2)%nat) as [DS ?]. assert (2 * l <= sum b (n - 2)) by nia.
  apply run_lemma with pt (n - 1); try lia.
  - repeat split; auto.
    + exists (b (n - 2)%nat). split. specialize (Bj (n - 2)%nat); lia. intros j x Hj. unfold pt.
      destruct (Dw _ _ Hj) as [q ->]. now rewrite Z_mod_plus_full.
    + intros j x. rewrite !Pt. eauto using Z.divide_trans.
    + exists 0. apply Pt, Z.divide_0_r.
    + intro x. exists (x / l * l). split. Z.div_mod_to_equations; lia. apply Pt. rewrite B0. apply Z.divide_factor_r.
  - intros x y Hx Hy F. generalize (Sp _ x y Hx Hy F). lia.
  - intros x y Hx G. apply Hop in G. lia. now apply Pt.
  - intros p e [T G]. apply Hops in G. lia. now apply Pt.
  - intros p q e T Hq [Tq G]. apply Pt in T, Tq. apply Hops in G; auto. apply Hop in Hq; auto.
    exists (p - sum b (n - 2) - l). split. 2: specialize (Bj (n - 2)%nat); lia.
    apply Pt. rewrite B0. repeat apply Z.divide_sub_r; try easy. rewrite <- B0.
    eapply Z.divide_trans; [apply Dw|exact T]; lia.
Qed.

Lemma sum_tail f g c (m : nat) h : 0 <= h <= m -> (forall j : nat, f j = if j <? h then g j else c) ->
  sum f m = sum g (Z.to_nat h) + (m - h) * c.
Proof.
  intros ? E. enough (forall i : nat, sum f i = if i <? h then sum g i else sum g (Z.to_nat h) + (i - h) * c) as G.
  rewrite G; cases; lia.
  induction i. cases. easy. replace h with 0 by lia. easy. cbn [sum]. rewrite IHi, E. cases; try lia.
  replace h with (Z.of_nat (S i)) by lia. rewrite Nat2Z.id. cbn [sum]. lia.
Qed.

(* The numbers b j of s stages, and their sum. *)
Lemma stage_blocks l r (s : nat) : 1 <= l -> 1 <= r -> let g := r * l in let L := 2 ^ s * g in
  g <= L /\ exists b : nat -> Z, (forall j : nat, l <= b j <= l + j /\ (l | b j) /\ (b j | b (S j)) /\ (b j | L)) /\
  forall m : nat, L <= m + l -> 3 * sum b m = 3 * (m + l - L) * L + L * L - g * g + 3 * (g - l) * l.
Proof.
  intros Hl Hr g. assert (l <= g) by (unfold g; nia). assert (l | g) by apply Z.divide_factor_r. clearbody g.
  cbv zeta. induction s as [|s (? & b & B & Sum)].
  - change (2 ^ O) with 1. rewrite Z.mul_1_l. split. lia. exists (fun j : nat => if j <? g - l then l else g). split.
    + intro j. cases; repeat split; try easy; lia.
    + intros m ?. rewrite (sum_tail _ (fun _ => l) g m (g - l)); auto. 2: lia.
      assert (forall i, sum (fun _ => l) i = i * l) as -> by (induction i; cbn [sum]; lia). nia.
  - rewrite Nat2Z.inj_succ, Z.pow_succ_r, <- Z.mul_assoc by lia. set (L := 2 ^ s * g) in *. clearbody L.
    split. lia. exists (fun j : nat => if j <? 2 * L - l then b j else 2 * L). split.
    + intro j. destruct (B j) as (? & ? & ? & ?). assert (l | L) by eauto using Z.divide_trans.
      cases; repeat split; try easy; try lia; now apply Z.divide_mul_r.
    + intros m ?. rewrite (sum_tail _ b (2 * L) m (2 * L - l)); auto. 2: lia.
      generalize (Sum (Z.to_nat (2 * L - l))). rewrite Z2Nat.id; lia.
Qed.

Theorem stages_theorem : Stages_theorem.
Proof.
  intros d n l r s Hn Hl Hr HL. destruct (stage_blocks l r s Hl Hr) as (? & b & B & Sum).
  specialize (Sum (n - 2)%nat ltac:(lia)). replace (Z.of_nat (n - 2)) with (n - 2) in Sum by lia.
  replace (stages n l r s) with (n - 1 + sum b (n - 2)) by (unfold stages; Z.div_mod_to_equations; lia).
  assert (b O = l) as B0 by (destruct (B O); lia). destruct (Nat.eq_dec n 3) as [->|].
  - replace (_ + _) with (l + 2) by (cbn [Nat.sub sum]; lia). now apply three_machines.
  - apply fails_central, blocks_fail; auto; try apply B. lia.
Qed.

Theorem three_eighths : Three_eighths.
Proof.
  intros d n l Hn Hl.
  assert (exists s : nat, 2 ^ s * 2 ^ s <= n < 4 * (2 ^ s * 2 ^ s)) as [s HQ].
  { pose proof (Z.sqrt_spec n ltac:(lia)) as R. cbv zeta in R. pose proof (Z.sqrt_pos n).
    pose proof (Z.log2_spec (Z.sqrt n) ltac:(lia)) as G. pose proof (Z.log2_nonneg (Z.sqrt n)).
    exists (Z.to_nat (Z.log2 (Z.sqrt n))). rewrite Z2Nat.id by auto. rewrite Z.pow_succ_r in G by auto. nia. }
  pose proof (Z.pow_pos_nonneg 2 s ltac:(lia) ltac:(lia)) as Q0.
  pose proof (stages_theorem d n l) as F. remember (2 ^ s) as Q eqn:EQ.
  assert (exists r, 0 <= r /\ 0 <= 3 * n - 4 * (Q * (r * l)) < 4 * Q * l) as (r & ? & R).
  { exists (3 * n / (4 * Q * l)). split. apply Z.div_pos; nia.
    generalize (Z.mod_pos_bound (3 * n) (4 * Q * l)). rewrite Z.mod_eq; nia. }
  assert ((3 * n - 4 * (Q * (r * l))) * (3 * n - 4 * (Q * (r * l))) <= 16 * n * (l * l)) as E.
  { apply Z.le_trans with (4 * Q * l * (4 * Q * l)). apply Z.square_le_mono_nonneg; lia.
    generalize (Z.mul_le_mono_nonneg_r _ _ (l * l) (Z.square_nonneg l) (proj1 HQ)). lia. }
  assert (0 <= n * (l * l)) by nia.
  destruct (Z.eq_dec r 0) as [->|].
  - exists (stages n l 1 O). assert (l < stages n l 1 O).
    { unfold stages. change (2 ^ O) with 1. rewrite !Z.mul_1_l, Z.sub_diag. change (0 / 3) with 0. nia. }
    split; auto. split. lia. apply F; auto; lia.
  - exists (stages n l r s). specialize (F r s Hn Hl). revert F. unfold stages. rewrite <- EQ. clear EQ.
    assert (l <= r * l) by nia. set (g := r * l) in *. clearbody g. assert (g <= Q * g) by nia.
    assert (4 * (g * g) <= 9 * n).
    { assert (4 * (Q * g) * (4 * (Q * g)) <= 3 * n * (3 * n)) by (apply Z.square_le_mono_nonneg; lia).
      generalize (Z.mul_le_mono_nonneg_r n (4 * (Q * Q)) (g * g) (Z.square_nonneg g) ltac:(lia)). intro.
      apply Z.mul_le_mono_pos_l with n; lia. }
    set (L := Q * g) in *. clearbody L. intro F.
    assert (0 <= (g - l) * l) by (apply Z.mul_nonneg_nonneg; lia).
    assert (0 <= (l - 1) * L) by (apply Z.mul_nonneg_nonneg; lia).
    assert (g * g <= L * L) by (apply Z.square_le_mono_nonneg; lia).
    assert ((n - 2 + l - L) * 1 <= (n - 2 + l - L) * L) by (apply Z.mul_le_mono_nonneg; lia).
    split; [|split]; try (apply F; lia); clear F; Z.div_mod_to_equations; lia.
Qed.
