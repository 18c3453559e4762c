(* The one-stretch theorem of docs/methods/bounds.md: a pattern that repeats one stretch cannot beat 3/8.

   Cut the stretch, of length L, again and again at highest inner points. A probe that enters with the stride s
   needs c(s) hops to cross, 1 plus the number of nodes wider than s. So it enters about as many stretches as the
   sum of 1/c(s) over its strides, and the error is at most a harmonic sum. Two subtrees have 1/(c + c') <= (1/c +
   1/c')/4, and by induction that sum is at most N - 2L/3. Finally L (N - 2L/3) <= 3 N^2 / 8. All fractions are
   multiplied by a common denominator X. *)
Require Export BlowUp.

Lemma pieces_width t s : pieces t s <= width t.
Proof. induction t; cbn [pieces width]. lia. generalize (width_pos t1) (width_pos t2). cases; lia. Qed.

Section Reciprocals.
Variables N X : Z.
Hypothesis (HX : 0 < X) (Dv : forall c, 1 <= c <= N -> (c | X)).

Lemma reciprocal c : 1 <= c <= N -> c * (X / c) = X.
Proof. intro H. destruct (Dv c H) as [q ->]. rewrite Z.div_mul; lia. Qed.
Definition share t s := X / pieces t s.

Lemma sum_shares t : width t <= N -> forall M, width t - 1 <= M -> 3 * upto (share t) (Z.to_nat M) <= X * (3 * M - 2 * width t + 3).
Proof.
  assert (forall t M, width t - 1 <= M -> upto (share t) (Z.to_nat M) - upto (share t) (Z.to_nat (width t - 1)) <= (M - (width t - 1)) * X) as Long.
  { clear t. intros t M ?. apply upto_between; auto. generalize (width_pos t); lia.
    intros s ?. unfold share. rewrite pieces_one, Z.div_1_r; lia. }
  induction t as [|p IHp q IHq]; intros HN M HM; generalize (Long _ M HM); cbn [width] in *.
  change (Z.to_nat (1 - 1)) with O. cbn [upto]. lia.
  pose proof (width_pos p). pose proof (width_pos q). set (m := width p + width q - 1).
  assert (forall k : nat, k <= m -> 4 * upto (share (Cut p q)) k <= upto (share p) k + upto (share q) k) as Mean.
  { induction k; intro; cbn [upto]. lia. enough (4 * share (Cut p q) (S k) <= share p (S k) + share q (S k)) by lia.
    unfold share. cbn [pieces width]. cases. lia. clear IHk IHp IHq Long.
    generalize (pieces_pos p (S k)) (pieces_pos q (S k)) (pieces_width p (S k)) (pieces_width q (S k)).
    generalize (pieces p (S k)) (pieces q (S k)). intros a b ? ? ? ?.
    generalize (reciprocal a ltac:(lia)) (reciprocal b ltac:(lia)) (reciprocal (a + b) ltac:(lia)).
    generalize (X / a) (X / b) (X / (a + b)). intros u v w Ea Eb Ec.
    apply (Z.mul_le_mono_pos_l _ _ (a * b * (a + b))). nia.
    apply (f_equal (Z.mul (b * (a + b)))) in Ea. apply (f_equal (Z.mul (a * (a + b)))) in Eb. apply (f_equal (Z.mul (a * b))) in Ec.
    generalize (Z.mul_nonneg_nonneg X _ ltac:(lia) (Z.square_nonneg (a - b))). lia. }
  generalize (Mean (Z.to_nat m)) (IHp ltac:(lia) m) (IHq ltac:(lia) m). unfold m. lia.
Qed.

(* F s is the distance that a probe covers if it starts with the stride s. *)
Lemma repeated t (F : Z -> Z) : let L := width t in 2 <= N -> L <= N -> (forall s, s <= 0 -> F s = 0) ->
  (forall s, 1 <= s < N -> F s <= L + F (s - pieces t s)) ->
  8 * X * F (N - 1) <= 3 * N * N * X + 8 * N * upto (fun c => X / c) (Z.to_nat N).
Proof.
  intros L ? HL Done Step. set (Har := fun m => upto (fun c => X / c) (Z.to_nat m)). pose proof (width_pos t : 1 <= L).
  assert (forall a b, 0 <= a <= b -> 1 <= b -> (b - a) * (X / b) <= Har b - Har a /\ 0 <= (b - a) * (X / b)) as Ha.
  { intros a b ? ?. split. apply upto_above; try lia. intros c ?. apply div_mono; lia. apply Z.mul_nonneg_nonneg, Z.div_pos; lia. }
  assert (forall s, 1 <= pieces t s <= L) as Rg by (split; [apply pieces_pos|apply pieces_width]).
  assert (forall a b, 0 <= a <= b -> (b - a) * share t a <= upto (share t) (Z.to_nat b) - upto (share t) (Z.to_nat a)) as Sh.
  { intros a b ?. apply upto_above; try lia. intros s ?. apply div_mono. lia. generalize (Rg s) (pieces_falls t a s). lia. }
  set (T := fun s => upto (share t) (Z.to_nat s) + Har N - Har (pieces t s) + X).
  assert (forall s, 0 <= s -> X <= T s) as Least.
  { intros s ?. generalize (Sh 0 s) (Ha (pieces t s) N) (Rg s) (Rg 0) (Z.div_pos X (pieces t 0)) (Z.mul_nonneg_nonneg s (share t 0)).
    unfold T. change (Z.to_nat 0) with O. cbn [upto]. fold (share t 0). lia. }
  assert (forall s, 0 <= s -> 1 <= s < N -> X * F s <= L * T s) as G.
  { refine (Z_lt_induction _ _). intros s IH Hs. generalize (Step s Hs). pose proof (Rg s). set (r := s - pieces t s).
    intros K%(Z.mul_le_mono_nonneg_l _ _ X). 2: lia. destruct (Z_le_dec r 0).
    - rewrite (Done r) in K by auto. generalize (Z.mul_le_mono_nonneg_l _ _ L ltac:(lia) (Least s ltac:(lia))). lia.
    - enough (T r + X <= T s) as E by (apply (Z.mul_le_mono_nonneg_l _ _ L) in E; generalize (IH r); lia).
      generalize (Sh r s) (Ha (pieces t s) (pieces t r)) (reciprocal (pieces t r)) (Rg r) (pieces_falls t r s).
      replace (s - r) with (pieces t s) by lia. unfold T. fold (share t r). lia. }
  assert (Har 1 = X) by (unfold Har; simpl; apply Z.div_1_r).
  assert (3 * T (N - 1) <= X * (3 * N - 2 * L) + 3 * Har N) as K%(Z.mul_le_mono_nonneg_l _ _ L). 3: lia.
  { generalize (sum_shares t HL (N - 1)) (Ha 1 (pieces t (N - 1))) (Rg (N - 1)). unfold T. fold L. lia. }
  generalize (G (N - 1) ltac:(lia) ltac:(lia)) (Z.mul_le_mono_nonneg_r L N (Har N) ltac:(generalize (Ha 1 N); lia) HL)
    (Z.mul_nonneg_nonneg X _ ltac:(lia) (Z.square_nonneg (3 * N - 4 * L))). fold (Har N). lia.
Qed.
End Reciprocals.

Section Pattern.
Variables (n : nat) (l : Z) (pt : nat -> Z -> bool).
Hypothesis (Hn : 3 <= n) (Hl : 1 <= l) (Pat : pattern n l pt).
Notation "! f" := (f n l pt Hn Hl Pat) (at level 9, only parsing).
Notation N := (n + l - 2).
Notation stop := (stop n l pt).

(* The tree from p down to q.  A probe with strides up to s, none of which can pass over q, needs c(s) hops. *)
Lemma interval_tree (w : nat) : forall q p, q < p <= q + w -> exists t, width t = p - q /\
  forall s r : nat, r <= s < N -> s < l \/ pt (height l s) q = true -> stop (r - Z.to_nat (pieces t s)) q <= stop r p.
Proof.
  assert (forall q p (s r : nat), q < p -> r <= s < N -> s < l \/ pt (height l s) q = true -> stop (r - Z.to_nat 1) q <= stop r p) as One.
  { intros q p s [|r] ? ? Hq. simpl; lia. replace (S r - Z.to_nat 1)%nat with r by lia. cbn [Ceiling.stop]. apply (!stop_mono). lia.
    unfold jump. cases. lia. destruct Hq as [|Hq]. lia. eapply hop_ge. apply (!prev_hop). unfold height; lia. 2: easy.
    revert Hq. apply (!pt_down). unfold height; lia. }
  induction w; intros q p ?. lia. destruct (Z.eq_dec p (q + 1)). exists Unit; split; [simpl; lia|]. intros s r. apply One; lia.
  destruct (!highest q p _ (le_n _)) as (z & ? & Hz). lia.
  destruct (IHw z p) as (a & ? & Ha). lia. destruct (IHw q z) as (b & ? & Hb). lia.
  exists (Cut a b). cbn [pieces width]. split. lia. intros s r Hs Hq. cases. apply (One _ _ s); auto; lia.
  replace (r - _)%nat with (r - Z.to_nat (pieces a s) - Z.to_nat (pieces b s))%nat by (generalize (pieces_pos a s) (pieces_pos b s); lia).
  eapply Z.le_trans. apply Hb; auto; lia. apply Ha; auto. destruct (Z_lt_dec s l); auto. right.
  apply Hz; generalize (!prev_near (height l s) p); unfold height; lia.
Qed.

Lemma stop_shift L (s : nat) : (forall j x, (j <= n - 2)%nat -> pt j (x + L) = pt j x) -> s <= N ->
  forall x, stop s (x + L) = stop s x + L.
Proof.
  intro Per. induction s; intros ? x; cbn [Ceiling.stop]. easy. rewrite <- IHs by lia. f_equal. unfold jump, prev. cases; auto.
  generalize (Z.to_nat N). intro f. revert x. induction f; intro x; cbn [below]. easy.
  replace (x + L - 1) with (x - 1 + L) by ring. rewrite Per, IHf by (unfold height; lia). now destruct (pt _ (x - 1)).
Qed.
End Pattern.

Theorem one_stretch : One_stretch.
Proof.
  intros n l pt L p e X Hn Hl N Pat Per Hop [_ Hp] HX Dv. pose proof (stride n l pt Hn Hl Pat _ _ _ (le_n _) Hop).
  destruct Hop as (? & Top & _). destruct (interval_tree n l pt Hn Hl Pat (Z.to_nat L) (p - L) p) as (t & Wd & Cr). lia.
  eapply Z.le_trans. 2: apply (repeated N X HX Dv t (covers n l pt p)); try lia.
  - apply Z.mul_le_mono_nonneg_l. lia. generalize (hops_mono _ _ _ _ _ _ (stop_hops n l pt Hn Hl Pat _ (le_n _) p) Hp).
    unfold covers. replace (_ + (n - 2))%nat with (Z.to_nat (N - 1)) by lia. lia.
  - intros s ?. unfold covers. replace (Z.to_nat s) with O by lia. simpl; lia.
  - intros s ?. unfold covers. pose proof (pieces_pos t s).
    generalize (Cr (Z.to_nat s) (Z.to_nat s) ltac:(lia)
      ltac:(right; revert Top; apply (pt_down n l pt Hn Hl Pat); unfold height; lia))
      (stop_shift n l pt Hn Hl Pat L (Z.to_nat (s - pieces t s)) Per ltac:(lia) (p - L)).
    rewrite Z2Nat.id, Z.sub_add, Z2Nat.inj_sub by lia. lia.
Qed.
