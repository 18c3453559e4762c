(* The walks theorem of docs/methods/bounds.md.

   The manual builds the walks, and adds their lengths over a period. Here two potentials replace that count. Let
   U(p, s) be the distance that a probe covers from the top point p with the first stride s, less the budgets of
   the strides 1..s. Crossing a stretch takes U(p, s) to U(p', s - c(s)), at the cost of one excess. Since s -
   c(s) rises strictly, the sum of U over all strides (only its positive part below the threshold Q) is carried to
   the same sum at the next top point, but for the strides that are missed: N - 1, where a probe starts, and L - 2
   if L > Q, where a branch does. A branch may lack something of a whole range. The sum of these shortfalls is the
   second potential, to which each stretch adds at most the sum of m(s). Both potentials are bounded, so the
   ranges cannot all be longer than the theorem allows. *)
Require Export Ceiling.
Export ListNotations.

(** Sums and maxima. *)
Lemma upto_succ f r : 0 <= r -> upto f (Z.to_nat (r + 1)) = upto f (Z.to_nat r) + f (r + 1).
Proof. intro. replace (Z.to_nat (r + 1)) with (S (Z.to_nat r)) by lia. cbn [upto]. do 2 f_equal. lia. Qed.
Lemma upto_pred f r : 1 <= r -> upto f (Z.to_nat r) = upto f (Z.to_nat (r - 1)) + f r.
Proof. intro. generalize (upto_succ f (r - 1)). rewrite Z.sub_add. lia. Qed.
Lemma upto_between f c a b : 0 <= a -> a <= b -> (forall s, a < s <= b -> f s <= c) ->
  upto f (Z.to_nat b) - upto f (Z.to_nat a) <= (b - a) * c.
Proof.
  intro. revert b. apply (up_ind (fun b => (forall s, a < s <= b -> f s <= c) -> _ <= (b - a) * c)). lia.
  intros b ? IH G. rewrite upto_succ by lia. generalize (IH ltac:(intros; apply G; lia)) (G (b + 1)). lia.
Qed.
Lemma upto_above f c a b : 0 <= a -> a <= b -> (forall s, a < s <= b -> c <= f s) ->
  (b - a) * c <= upto f (Z.to_nat b) - upto f (Z.to_nat a).
Proof.
  intro. revert b. apply (up_ind (fun b => (forall s, a < s <= b -> c <= f s) -> (b - a) * c <= _)). lia.
  intros b ? IH G. rewrite upto_succ by lia. generalize (IH ltac:(intros; apply G; lia)) (G (b + 1)). lia.
Qed.
Lemma upto_le f g (m : nat) : (forall s, 1 <= s <= m -> f s <= g s) -> upto f m <= upto g m.
Proof. induction m; intro H; cbn [upto]. lia. generalize (IHm ltac:(intros; apply H; lia)) (H (S m)). lia. Qed.

Lemma greatest_pos f m : forall a, 0 <= greatest f a m.
Proof. induction m; intro a; cbn [greatest]. lia. generalize (IHm (a + 1)). lia. Qed.
Lemma greatest_ge f (m : nat) r : forall a, a <= r < a + m -> f r <= greatest f a m.
Proof. induction m; intros a ?; cbn [greatest]. lia. destruct (Z.eq_dec r a) as [->|]. lia. generalize (IHm (a + 1)). lia. Qed.
Lemma greatest_le f (m : nat) X : 0 <= X -> forall a, (forall r, a <= r < a + m -> f r <= X) -> greatest f a m <= X.
Proof.
  intro. induction m; intros a G; cbn [greatest]. lia. generalize (IHm (a + 1) ltac:(intros; apply G; lia)) (G a). lia.
Qed.

Lemma weighted_le tiers f g : (forall v, In v tiers -> 0 < weight v /\ f v <= g v) -> weighted tiers f <= weighted tiers g.
Proof.
  induction tiers as [|v r IH]; intro H; simpl. lia. destruct (H v (in_eq _ _)).
  apply Z.add_le_mono. apply Z.mul_le_mono_nonneg_l; lia. apply IH. intros; apply H, in_cons; auto.
Qed.
Lemma weighted_linear tiers f g c : weighted tiers (fun v => c * f v + g v) = c * weighted tiers f + weighted tiers g.
Proof. induction tiers; simpl; lia. Qed.
Lemma births_pos N tiers L : proper N tiers -> 0 < weighted tiers (births L).
Proof.
  intros [Ne H]. enough (tiers = [] \/ 0 < weighted tiers (births L)) by tauto. clear Ne.
  induction tiers as [|v r IH]; auto. right. destruct (H v (in_eq _ _)).
  destruct IH as [->|]. intros; apply H, in_cons; auto. all: simpl; unfold births at 1; cases; lia.
Qed.

Lemma hops_mono pt j : forall x e x' e', hops pt j x e -> hops pt j x' e' -> x <= x' -> e <= e'.
Proof.
  induction j; intros x e x' e'. simpl; lia. intros (y & (? & My & _) & E) (y' & Hy' & E') ?.
  apply (IHj _ _ _ _ E E'), (hop_ge _ _ _ _ Hy' My). lia.
Qed.

Lemma div_mono x y r s : 0 <= x <= y -> 0 < s <= r -> 0 <= x / r <= y / s.
Proof.
  split. apply Z.div_pos; lia. apply Z.le_trans with (y / r). apply Z.div_le_mono; lia. apply Z.div_le_compat_l; lia.
Qed.

(** One tier and one stretch.  F and F' are the distances covered from its upper and its lower end. *)
Section Tier.
Variables (N D : Z) (v : tier).
Notation Q := (threshold v).
Notation Sum f r := (upto f (Z.to_nat r)).
Hypothesis HQ : 3 <= Q < N.

(* U; its term in the first potential; and the same for the second. *)
Definition ahead (F : Z -> Z) s := F s - spent v s.
Definition counted F s := if Q <=? s then ahead F s else Z.max 0 (ahead F s).
Definition shortfall F s := greatest (fun r => D - spent v (N - 1) - ahead F r) s (Z.to_nat (N - s)).
Definition owed F s := if Q <=? s then shortfall F s else 0.
Definition balance F := Sum (counted F) (N - 1) - Sum (owed F) (N - 1).

Lemma balance_bound F : (forall s, 1 <= s < N -> F s <= N * N) ->
  balance F <= Sum (fun s => Z.max 0 (N * N - spent v s)) (N - 1).
Proof.
  intro H. apply Z.le_trans with (Sum (counted F) (N - 1)).
  - enough ((N - 1 - 0) * 0 <= Sum (owed F) (N - 1) - Sum (owed F) 0) by (unfold balance; simpl in *; lia).
    apply upto_above; try lia. intros. unfold owed. cases. apply greatest_pos. lia.
  - apply upto_le. intros s ?. generalize (H s). unfold counted, ahead. cases; lia.
Qed.

Variables (G L x y : Z) (F F' : Z -> Z).
Notation c := (needs L x y v).
Notation e := (regular G L x y v).
Notation m := (worst N G L x y v).
Hypothesis (HL : L <= N) (Hxy : 1 < L -> 1 <= x /\ 1 <= y) (Far : D <= F' (N - 1)) (Done : forall s, s <= 0 -> F' s = 0).
Hypothesis Step : forall s h, 1 <= s < N -> 1 <= h <= c s -> F s <= Z.min G (s * (s + 1) / 2) + F' (s - h).

Lemma needs_falls s : 1 <= s -> 1 <= c (s + 1) <= c s.
Proof.
  intro. generalize (div_mono (x - 1) (x - 1) (s + 1) s) (div_mono (y - 1) (y - 1) (s + 1) s).
  unfold needs. cases; lia.
Qed.
Lemma needs_high s : Q <= s -> c s = if L <=? s then 1 else 2.
Proof. unfold needs. cases; lia. Qed.
Lemma ahead_step s h : 1 <= s < N -> 1 <= h <= c s -> ahead F s <= surplus G v s h + ahead F' (s - h).
Proof. intros A B. generalize (Step s h A B). clear. unfold ahead, surplus. lia. Qed.

(* Each stride from Q - 1 on is reached by a step, regular or not, or is that of a new probe. *)
Lemma shortfall_step s : Q <= s -> shortfall F' (s - 1) <= m s + shortfall F s.
Proof.
  intro. pose proof (greatest_pos _ _ _ : 0 <= m s). pose proof (greatest_pos _ _ _ : 0 <= shortfall F s).
  apply greatest_le. lia. intros r Hr. destruct (Z.eq_dec r (N - 1)) as [->|]. unfold ahead; lia.
  assert (exists h, 1 <= h <= c (r + h) /\ r + h < N /\ surplus G v (r + h) h <= either G L x y v (r + h)) as (h & ? & ? & ?).
  { destruct (Z_le_dec (L - 1) (r + 1)); [exists 1|exists 2]; unfold either, regular; rewrite needs_high by lia; cases; lia. }
  generalize (ahead_step (r + h) h) (greatest_ge (either G L x y v) (Z.to_nat (N - s)) (r + h) s)
    (greatest_ge (fun r => D - spent v (N - 1) - ahead F r) (Z.to_nat (N - s)) (r + h) s).
  rewrite Z.add_simpl_r. fold (m s) (shortfall F s). lia.
Qed.

Notation S' r := (Sum (counted F') r).
Lemma counted_low a b : a < b < Q -> S' a + counted F' b <= S' b.
Proof.
  intro. destruct (Z_le_dec b 0).
  - unfold counted at 2. unfold ahead, spent. rewrite Done by auto.
    replace (Z.to_nat a) with O by lia. replace (Z.to_nat b) with O by lia. cbn [upto]. cases; lia.
  - rewrite (upto_pred _ b) by lia. replace (Z.to_nat a) with (Z.to_nat (Z.max 0 a)) by lia.
    generalize (upto_above (counted F') 0 (Z.max 0 a) (b - 1) ltac:(lia) ltac:(lia) ltac:(intros; unfold counted; cases; lia)). lia.
Qed.

(* The strides up to r, carried across the stretch. *)
Lemma carried r : 1 <= r -> r < N ->
  Sum (counted F) r - Sum (owed F) r + Sum (owed F') (r - 1) + (if Q <=? r then shortfall F' (Q - 1) else 0) +
    (if (Q <? L) && (L <=? r) then counted F' (L - 2) else 0) <= Sum (charged N G L x y v) r + S' (r - c r).
Proof.
  assert (forall s, 1 <= s < N -> counted F s - owed F s + (if Q <=? s then shortfall F' (s - 1) else 0) <=
                                  charged N G L x y v s + counted F' (s - c s)) as One.
  { intros s ?. generalize (needs_falls s) (ahead_step s (c s)) (shortfall_step s).
    unfold counted, owed, charged, regular. cases; lia. }
  revert r. refine (up_ind _ _ _ _).
  - intro. generalize (One 1) (needs_falls 1) (counted_low (- c 1) (1 - c 1)). intros A B.
    replace (Z.to_nat (- c 1)) with O by lia. revert A. change (Z.to_nat 1) with 1%nat. change (Z.to_nat (1 - 1)) with O.
    cbn [upto]. change (Z.of_nat 1) with 1. cases; cbn [andb]; lia.
  - intros r ? IH ?. specialize (IH ltac:(lia)). specialize (One (r + 1) ltac:(lia)). rewrite Z.add_simpl_r in *.
    rewrite !upto_succ, (upto_pred (owed F') r) by lia.
    assert (S' (r - c r) + counted F' (r + 1 - c (r + 1)) + (if (Q <? L) && (L =? r + 1) then counted F' (L - 2) else 0)
            <= S' (r + 1 - c (r + 1))) as Next.
    { clear IH One. destruct (Z_lt_dec r Q).
      - generalize (needs_falls r) (counted_low (r - c r) (r + 1 - c (r + 1))). cases; cbn [andb]; lia.
      - rewrite !needs_high by lia. destruct (Z.leb_spec L r), (Z.leb_spec L (r + 1)); try lia;
          rewrite (upto_pred _ (r + 1 - _)) by lia.
        + replace (r + 1 - 1 - 1) with (r - 1) by lia. cases; cbn [andb]; lia.
        + rewrite (upto_pred _ (r + 1 - 1 - 1)) by lia. replace (r + 1 - 1 - 1 - 1) with (r - 2) by lia.
          replace (r + 1 - 1 - 1) with (L - 2) by lia. cases; cbn [andb]; lia.
        + replace (r + 1 - 2 - 1) with (r - 2) by lia. cases; cbn [andb]; lia. }
    assert (owed F' r + (if Q <=? r + 1 then shortfall F' (Q - 1) else 0) =
            (if Q <=? r + 1 then shortfall F' r else 0) + (if Q <=? r then shortfall F' (Q - 1) else 0)).
    { clear IH One Next. unfold owed. cases; try lia. replace (Q - 1) with r; lia. }
    enough ((if (Q <? L) && (L <=? r + 1) then counted F' (L - 2) else 0) =
      (if (Q <? L) && (L <=? r) then counted F' (L - 2) else 0) + if (Q <? L) && (L =? r + 1) then counted F' (L - 2) else 0) by lia.
    clear IH One Next. cases; cbn [andb]; lia.
Qed.

(* Across a stretch, the potentials pay for D times the births less Phi. *)
Lemma balance_step : D * births L v + balance F <= Phi N G L x y v + balance F'.
Proof.
  generalize (carried (N - 1) ltac:(lia) ltac:(lia)). rewrite needs_high by lia. unfold Phi, balance, births.
  assert (owed F' (N - 1) = 0) as Z.
  { unfold owed, shortfall. replace (Z.to_nat (N - (N - 1))) with 1%nat by lia. cbn [greatest]. unfold ahead. cases; lia. }
  assert (D - spent v (N - 1) <= counted F' (N - 1)) by (unfold counted, ahead; cases; lia).
  assert (Q < L -> D - spent v (N - 1) <= counted F' (L - 2) + shortfall F' (Q - 1)).
  { generalize (greatest_ge (fun r => D - spent v (N - 1) - ahead F' r) (Z.to_nat (N - (Q - 1))) (L - 2) (Q - 1)).
    fold (shortfall F' (Q - 1)). unfold counted. cases; lia. }
  pose proof (greatest_pos _ _ _ : 0 <= shortfall F' (Q - 1)).
  rewrite (upto_pred (owed F') (N - 1)), (upto_pred (counted F') (N - 1)), Z by lia. cases; cbn [andb]; try lia.
  rewrite (upto_pred (counted F') (N - 1 - 1)) by lia. replace (N - 1 - 1 - 1) with (N - 1 - 2) by lia.
  replace (counted F' (N - 1 - 1)) with (counted F' (L - 2)) by (f_equal; lia). lia.
Qed.
End Tier.

(* The weighted Phi is below D times the weighted c(Q), for some stretch that is no worse for a probe than (L, x). *)
Definition cheap N tiers D L x := exists G L0 x0 y0, L <= G /\ L0 <= L /\ (1 < L0 -> 1 <= x0 <= x /\ 1 <= y0 <= L - x) /\
  weighted tiers (Phi N G L0 x0 y0) < D * weighted tiers (births L0).

(** The stretches of a pattern. *)
Section Pattern.
Variables (n : nat) (l : Z) (pt : nat -> Z -> bool).
Hypothesis (Hn : 3 <= n) (Hl : 1 <= l) (Pat : pattern n l pt).
Notation "! f" := (f n l pt Hn Hl Pat) (at level 9, only parsing).
Notation N := (n + l - 2).
Notation J := (n - 2)%nat.
Notation pv := (prev n l pt).
Notation jump := (jump n l pt).
Notation stop := (stop n l pt).

Lemma stop_mono (s : nat) : s <= N -> forall x y, x <= y -> stop s x <= stop s y.
Proof.
  induction s; intros ? x y ?; cbn [Ceiling.stop]. easy. apply IHs. lia. unfold Ceiling.jump. cases. easy.
  assert (height l (S s) <= J)%nat as Hj by (unfold height; lia). destruct (!prev_hop _ x Hj) as (? & T & _).
  apply (hop_ge _ _ _ _ (!prev_hop _ y Hj) T). lia.
Qed.
Lemma stop_near (s : nat) : s <= N -> forall x, 0 <= 2 * (x - stop s x) <= s * (s + 1).
Proof.
  induction s; intros ? x; cbn [Ceiling.stop]. lia. generalize (IHs ltac:(lia) (jump (S s) x)) (!jump_near (S s) x). cases; lia.
Qed.

(* Where a probe that starts at p with the stride s is after h hops. *)
Fixpoint later (s : nat) p (h : nat) := match h with O => p | S g => jump (s - g) (later s p g) end.

Lemma later_near (s : nat) p (g h : nat) : s <= N ->
  later s p g - h * (if s <? l then 0 else s) <= later s p (g + h) <= later s p g.
Proof.
  intro. induction h. rewrite Nat.add_0_r; lia. rewrite Nat.add_succ_r. cbn [later]. revert IHh.
  generalize (!jump_near (s - (g + h)) (later s p (g + h))). cases; lia.
Qed.
Lemma stop_later s p h : stop s p = stop (s - h) (later s p h).
Proof.
  induction h. now rewrite Nat.sub_0_r. rewrite IHh. cbn [later]. replace (s - S h)%nat with (pred (s - h)) by lia.
  destruct (s - h)%nat; cbn [pred Ceiling.stop]; auto. unfold Ceiling.jump. cases; auto; lia.
Qed.

(* A highest point inside the interval from q to p, or any inner place if there is none. *)
Lemma highest q p j : (j <= J)%nat -> q + 1 < p -> exists z, q < z < p /\
  forall i, (i < j)%nat -> q < pv i p -> pt i z = true.
Proof.
  induction j; intros. exists (p - 1); split; lia. destruct (Z_lt_dec q (pv j p)).
  - destruct (!prev_hop j p) as (? & T & _). lia. exists (pv j p). split. lia. intros. apply (!pt_down _ j); auto; lia.
  - destruct IHj as (z & ? & IH); try lia. exists z. split; auto. intros i ? ?. apply IH; auto.
    destruct (Nat.eq_dec i j); subst; lia.
Qed.

(* A probe needs c(s) hops to cross. *)
Lemma crosses p : let L := p - pv J p in exists x, 1 <= x /\ 2 * x <= L + 1 /\ forall s h : nat, 1 <= s < N ->
  h <= (if L <=? s then 1 else (x - 1) / s + (L - x - 1) / s + 2) -> pv J p <= later s p h.
Proof.
  intro L. destruct (!prev_hop J p (le_n _)) as (? & T & _).
  assert (forall s h g : nat, s < N -> h <= g -> later s p g <= later s p h) as Mo.
  { intros s h g ? ?. generalize (later_near s p h (g - h)). replace (h + (g - h))%nat with g; lia. }
  assert (forall s h : nat, s < N -> h <= 1 -> pv J p <= later s p h) as One.
  { intros. eapply Z.le_trans. 2: apply (Mo _ _ 1%nat); lia. apply (!jump_top); auto; simpl; lia. }
  destruct (Z.eq_dec L 1). exists 1; repeat split; try lia. intros s h ?. cases; try lia. apply One; lia.
  destruct (highest (pv J p) p J (le_n _)) as (z & ? & Hz). lia. exists (Z.min (p - z) (z - pv J p)). repeat split; try lia.
  intros s h Hs. cases. apply One; lia. intro Hh.
  pose proof (fun g h => later_near s p g h ltac:(lia)) as Near. revert Near.
  destruct (Z.ltb_spec s l); intro Near. generalize (Near O h); simpl; lia.
  specialize (Hz (height l s) ltac:(unfold height; lia) ltac:(generalize (!prev_near (height l s) p); unfold height; lia)).
  assert (forall x, 1 <= x -> exists c : nat, (x - 1) / s = c /\ c * s < x) as Short.
  { intros x ?. exists (Z.to_nat ((x - 1) / s)). rewrite Z2Nat.id by (apply Z.div_pos; lia).
    generalize (Z.mul_div_le (x - 1) s). lia. }
  destruct (Short (p - z)) as (a & Ea & ?). lia. destruct (Short (z - pv J p)) as (b & Eb & ?). lia.
  assert (h <= a + b + 2).
  { rewrite <- Ea, <- Eb. revert Hh. destruct (Z.min_spec (p - z) (z - pv J p)) as [[_ ->]|[_ ->]].
    replace (L - (p - z)) with (z - pv J p); lia. replace (L - (z - pv J p)) with (p - z); lia. }
  clear Ea Eb Short Hh. assert (z <= later s p (S a)).
  { assert (z < later s p a) by (generalize (Near O a); simpl; lia). cbn [later]. unfold Ceiling.jump. cases. lia.
    eapply hop_ge. apply (!prev_hop). unfold height; lia. 2: easy. revert Hz. apply (!pt_down). unfold height; lia. }
  eapply Z.le_trans. 2: apply (Mo _ _ (S (S a + b))); lia. apply (!jump_top _ _ (later s p (S a + b))); auto. lia.
  generalize (Near (S a) b). lia.
Qed.

(* The range of a probe from p with the first stride s. *)
Definition covers p s := p - stop (Z.to_nat s) p.

Theorem walks_range tiers D : proper N tiers ->
  (forall L x, 1 <= L <= N -> 1 <= x -> 2 * x <= L + 1 -> cheap N tiers D L x) ->
  ~ forall p, pt J p = true -> D <= covers p (N - 1).
Proof.
  intros [_ Lv] Ch Far. set (Bal := fun p => weighted tiers (fun v => balance N D v (covers p))).
  assert (forall p, Bal p < Bal (pv J p)) as Rise.
  { intro p. destruct (crosses p) as (x & ? & ? & Cr). pose proof (!prev_near J p (le_n _)).
    destruct (Ch (p - pv J p) x) as (G & L & x0 & y0 & ? & ? & Hxy & Lt); try lia.
    enough (weighted tiers (fun v => D * births L v + balance N D v (covers p)) <=
            weighted tiers (fun v => 1 * Phi N G L x0 y0 v + balance N D v (covers (pv J p)))) as K
      by (rewrite !weighted_linear in K; unfold Bal; lia).
    apply weighted_le. intros v [? ?]%Lv. split; auto. rewrite Z.mul_1_l. clear Lt. apply balance_step; try lia.
    - apply Far, (!prev_hop J p (le_n _)).
    - intros s ?. unfold covers. replace (Z.to_nat s) with O by lia. simpl; lia.
    - intros s h ? [? Hh]. unfold covers. specialize (Cr (Z.to_nat s) (Z.to_nat h)). rewrite !Z2Nat.id in Cr by lia.
      assert (pv J p <= later (Z.to_nat s) p (Z.to_nat h)) as K.
      { apply Cr. lia. revert Hh. generalize (div_mono (x0 - 1) (x - 1) s s) (div_mono (y0 - 1) (p - pv J p - x - 1) s s)
          (div_mono (x - 1) (x - 1) s s) (div_mono (p - pv J p - x - 1) (p - pv J p - x - 1) s s). clear Cr.
        unfold needs. cases; lia. }
      apply (stop_mono (Z.to_nat s - Z.to_nat h)) in K. 2: lia. rewrite <- stop_later in K.
      replace (Z.to_nat s - Z.to_nat h)%nat with (Z.to_nat (s - h)) in K by lia.
      generalize (stop_near (Z.to_nat s) ltac:(lia) p) (stop_near (Z.to_nat (s - h)) ltac:(lia) (pv J p))
        (Z.div_le_lower_bound (s * (s + 1)) 2 (p - stop (Z.to_nat s) p)).
      rewrite (Z2Nat.id s) by lia. clear Cr Hh. lia. }
  assert (exists M, forall p, Bal p <= M) as [M Top].
  { eexists. intro p. apply weighted_le. intros v [? ?]%Lv. split; auto. apply balance_bound; auto.
    intros s ?. generalize (stop_near (Z.to_nat s) ltac:(lia) p). rewrite Z2Nat.id by lia. unfold covers. nia. }
  assert (forall t : nat, exists p, Bal 0 + t <= Bal p) as G.
  { induction t as [|t [p ?]]. exists 0; lia. exists (pv J p). generalize (Rise p). lia. }
  destruct (G (Z.to_nat (M - Bal 0 + 1))) as [p ?]. generalize (Top p). lia.
Qed.
End Pattern.

(* The theorem in the form that the finite checks use, with imaginary stretches. *)
Theorem cheap_ceiling (n : nat) l tiers D : 3 <= n -> 1 <= l -> let N := n + l - 2 in proper N tiers ->
  (forall L x, 1 <= L <= N -> 1 <= x -> 2 * x <= L + 1 -> cheap N tiers (D + 1) L x) -> at_most n l (D + n).
Proof.
  intros Hn Hl N Lv Ch d k ? ?. apply stabilizes_iff; try lia. intros (pt & Pat & R)%fails_range; try lia.
  apply (walks_range n l pt Hn Hl Pat tiers (D + 1) Lv Ch). intros p ?%R. unfold covers. lia.
Qed.

Lemma ratio_lt a b D : 0 < b -> a / b <= D -> a < (D + 1) * b.
Proof. intros. generalize (Z.mul_succ_div_gt a b). nia. Qed.

Theorem walks_theorem : Walks_theorem.
Proof.
  intros n l tiers D Hn Hl N Lv H. apply cheap_ceiling with tiers; auto. intros L x ? ? ?.
  exists L, L, x, (L - x). repeat split; try lia. apply ratio_lt; eauto using births_pos.
Qed.
