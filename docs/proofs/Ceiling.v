(* Strides, and the ceiling theorem of docs/methods/bounds.md: K <= (49/120) N^2 + n + 3 - u (u + 1) / 2.

   Each stride has a budget. A probe exceeds its budgets in a stretch by at most an allowance, and no two probes
   enter a stretch with the same stride. So not every probe can collect more than the allowances of one stretch.

   The manual counts over a period, and bounds its sums by integrals. Here a potential replaces that count: what
   the probes that are passing a place have yet to collect. The sums telescope. Budgets and allowances are four
   times those of the manual, so that they are whole numbers. *)
Require Export Probe.

Lemma telescope f F (m : nat) :
  (forall s, 1 <= s <= m -> 2 * f s <= F s - F (s - 1)) -> 2 * upto f m <= F m - F 0.
Proof.
  induction m; intro H. simpl; lia. cbn [upto]. specialize (IHm ltac:(intros; apply H; lia)).
  specialize (H (S m)). replace (S m - 1) with (Z.of_nat m) in H; lia.
Qed.

(* beta(s), and alpha(s) for a stretch of length L. *)
Definition budget N u s := if s <=? u then 0 else if 3 * s <=? N then 4 * s else N + s.
Definition allowance N L s :=
  if 3 * s <=? N then 0 else if 3 * s <=? N + 3 then 3 else if 3 * s <=? N + 6 then 9
  else if L <=? s then Z.max 0 (4 * L - N - s)
  else if L + 1 <=? 2 * s then Z.max 0 (4 * L - 2 * N - 2 * s + 1) else 0.

Lemma third N : exists m, 3 * m <= N <= 3 * m + 2.
Proof. exists (N / 3). Z.div_mod_to_equations. lia. Qed.

(* The sum lemma. *)
Lemma sum_lemma_budgets N u : 2 <= N -> 0 <= 3 * u <= N ->
  3 * upto (budget N u) (Z.to_nat (N - 1)) <= 4 * N * N - 3 * N - 6 * u * (u + 1).
Proof.
  intros HN Hu. destruct (third N) as [m Hm].
  refine (_ (telescope (budget N u) (fun s => if s <=? u then 4 * u * (u + 1) else if s <=? m then 4 * s * (s + 1)
    else 3 * m * (m + 1) + 2 * N * (s - m) + s * (s + 1)) (Z.to_nat (N - 1)) _)).
  - rewrite Z2Nat.id by lia. cases; try lia.
    assert (N = 3 * m \/ N = 3 * m + 1 \/ N = 3 * m + 2) as [-> | [-> | ->]] by lia; lia.
  - intros s Hs. unfold budget. cases; try lia;
      try (assert (u = s - 1) by lia; subst u); try (assert (m = s - 1) by lia; subst m); lia.
Qed.

Lemma sum_lemma_allowances N L : 2 <= N -> 1 <= L <= N ->
  10 * upto (allowance N L) (Z.to_nat (N - 1)) <= 3 * N * N + 10 * N + 120.
Proof.
  intros HN HL. destruct (third N) as [m Hm].
  set (F1 := fun s => if s <=? m then 0 else if s <=? m + 1 then 6 else 24).
  assert (F1 (N - 1) - F1 0 <= 24) as B1 by (unfold F1; cases; lia).
  assert (forall s, (if 3 * s <=? N then 0 else if 3 * s <=? N + 3 then 6 else if 3 * s <=? N + 6 then 18 else 0)
                    <= F1 s - F1 (s - 1)) as D1 by (intro; unfold F1; cases; lia).
  clearbody F1. destruct (Z_lt_dec (2 * L) N).
  - set (F2 := fun s => if s <=? m then - (N - m) * (N - m - 1) else - (N - s) * (N - s - 1)).
    assert (forall s, (if s <=? m then 0 else 2 * (N - s)) <= F2 s - F2 (s - 1)) as D2.
    { intro; unfold F2; cases; try lia. replace m with (s - 1); lia. }
    refine (_ (telescope (allowance N L) (fun s => F1 s + F2 s) (Z.to_nat (N - 1)) _)).
    + rewrite Z2Nat.id by lia. unfold F2. cases; try lia.
      assert (0 <= m * m) by nia.
      assert (N = 3 * m \/ N = 3 * m + 1 \/ N = 3 * m + 2) as [-> | [-> | ->]] by lia; lia.
    + intros s Hs. generalize (D1 s) (D2 s). clearbody F2. unfold allowance. cases; lia.
  - assert (exists c, 2 * c <= L <= 2 * c + 1) as [c Hc] by (exists (L / 2); Z.div_mod_to_equations; lia).
    set (F2 := fun s => if L <=? s then (s - L + 1) * (7 * L - 2 * N - s) else 0).
    set (w := fun s => Z.max 0 (2 * L - N - Z.max s c)). set (F3 := fun s => - 2 * (w s * w s)).
    assert (forall s, (if L <=? s then 2 * (4 * L - N - s) else 0) <= F2 s - F2 (s - 1)) as D2.
    { intro; unfold F2; cases; try lia. replace L with s; lia. }
    assert (forall s, (if s <=? c then 0 else 2 * Z.max 0 (4 * L - 2 * N - 2 * s + 1)) <= F3 s - F3 (s - 1)) as D3.
    { intro; unfold F3. cases. replace (w (s - 1)) with (w s) by (unfold w; lia). lia.
      destruct (Z_le_dec s (2 * L - N)).
      replace (w (s - 1)) with (w s + 1) by (unfold w; lia). enough (w s = 2 * L - N - s) by lia. unfold w; lia.
      replace (w (s - 1)) with (w s) by (unfold w; lia). lia. }
    refine (_ (telescope (allowance N L) (fun s => F1 s + F2 s + F3 s) (Z.to_nat (N - 1)) _)).
    + rewrite Z2Nat.id by lia.
      assert (F2 (N - 1) - F2 0 = (N - L) * (7 * L - 3 * N + 1)).
      { unfold F2; cases; try lia. replace L with N; lia. }
      clearbody F2. unfold F3. pose proof (Z.square_nonneg (w (N - 1))). pose proof (Z.square_nonneg N).
      assert (w 0 = 0 \/ 2 <= 2 * w 0 <= 3 * L - 2 * N + 1) as [-> | G] by (unfold w; lia).
      * pose proof (Z.square_nonneg (7 * L - 5 * N)). lia.
      * assert (4 * (w 0 * w 0) <= (3 * L - 2 * N + 1) * (3 * L - 2 * N + 1)) by (clear - G; nia).
        pose proof (Z.square_nonneg (5 * L - 4 * N)). lia.
    + intros s Hs. generalize (D1 s) (D2 s) (D3 s). clearbody F2 F3. unfold allowance. cases; lia.
Qed.

(** Hops and strides. *)

(* The next place below x where [high] holds, if that is within [fuel]. *)
Fixpoint below (high : Z -> bool) (fuel : nat) x :=
  match fuel with O => x | S f => if high (x - 1) then x - 1 else below high f (x - 1) end.

Lemma below_spec high (fuel : nat) y : high y = true -> forall x, x - fuel <= y < x -> hop high x (below high fuel x).
Proof.
  intro Hy. induction fuel; intros x H. lia. simpl. destruct (high (x - 1)) eqn:E.
  - repeat split; auto; lia.
  - assert (y <> x - 1) by congruence. destruct (IHfuel (x - 1)) as (? & ? & G). lia.
    repeat split; auto. lia. intros z ?. destruct (Z.eq_dec z (x - 1)) as [->|]; auto. apply G; lia.
Qed.

Lemma hop_ge high x y z : hop high x y -> high z = true -> z < x -> z <= y.
Proof. intros (_ & _ & H) ? ?. destruct (Z_le_dec z y); auto. rewrite H in *; try easy. lia. Qed.

Section Pattern.
Variables (n : nat) (l : Z) (pt : nat -> Z -> bool).
Hypothesis (Hn : 3 <= n) (Hl : 1 <= l) (Pat : pattern n l pt).
Notation N := (n + l - 2).
Notation top := (pt (n - 2)%nat).

Lemma pt_down i j x : (i <= j)%nat -> pt j x = true -> pt i x = true.
Proof. induction 1; auto. intro. now apply IHle, Pat. Qed.

Lemma many_tops : exists p P, 0 < P /\ forall m, top (p + m * P) = true.
Proof.
  destruct Pat as ((P & ? & Per) & _ & (p & ?) & _). exists p, P. split; auto.
  apply both_ind. now rewrite Z.add_0_r. intro m.
  replace (p + (m + 1) * P) with (p + m * P + P) by ring. now rewrite Per.
Qed.

(* A hop to height j covers at most its stride l + j. *)
Lemma stride j x y : (j <= n - 2)%nat -> hop (pt j) x y -> x - y <= l + j.
Proof.
  intros Hj (? & Hy & F). destruct Pat as (_ & _ & _ & Sp & Cl). destruct (Sp (x - 1)) as (z & ? & Hz).
  specialize (Cl j Hj y z Hy Hz ltac:(intros; apply F; lia)). lia.
Qed.

(* The next point of height at least j below x. *)
Definition prev j := below (pt j) (Z.to_nat N).

Lemma prev_hop j x : (j <= n - 2)%nat -> hop (pt j) x (prev j x).
Proof.
  intro Hj. destruct many_tops as (p & P & ? & T). set (m := - Z.abs (x - p) - 1).
  assert (p + m * P < x) by nia.
  pose proof (below_spec (pt j) (Z.to_nat (x - (p + m * P))) _ (pt_down _ _ _ Hj (T m)) x ltac:(lia)) as G.
  pose proof (stride _ _ _ Hj G). destruct G as (? & G & _). apply (below_spec _ _ _ G). lia.
Qed.

Lemma prev_near j x : (j <= n - 2)%nat -> x - l - j <= prev j x < x.
Proof. intro Hj. pose proof (prev_hop j x Hj) as H. generalize (stride _ _ _ Hj H) (proj1 H). lia. Qed.

Lemma prev_next j x : (j <= n - 2)%nat -> prev j (x + 1) = if pt j x then x else prev j x.
Proof.
  intro Hj. pose proof (prev_hop j x Hj) as A. pose proof (prev_hop j (x + 1) Hj) as B.
  pose proof A as (? & A' & _). pose proof B as (? & B' & _). destruct (pt j x) eqn:E.
  - generalize (hop_ge _ _ _ _ B E). lia.
  - assert (prev j (x + 1) <> x) by congruence. generalize (hop_ge _ _ _ _ B A') (hop_ge _ _ _ _ A B'). lia.
Qed.

(* The hop with the stride s leads to this height, and from x to [jump s x]. It is empty for s < l. A probe that
   has the strides s, ..., 1 left ends at [stop s x]. *)
Definition height (s : nat) := Z.to_nat (s - l).
Definition jump (s : nat) x := if s <? l then x else prev (height s) x.
Fixpoint stop (s : nat) x := match s with O => x | S r => stop r (jump s x) end.

Lemma jump_near (s : nat) x : s <= N -> x - (if s <? l then 0 else s) <= jump s x <= x.
Proof. intro. unfold jump. generalize (prev_near (height s) x). unfold height. cases; lia. Qed.

(* No probe covers more than the sum of its strides from l up. *)
Lemma stop_strides (s : nat) : s <= N -> forall x, 2 * (x - stop s x) <= if s <? l then 0 else s * (s + 1) - l * (l - 1).
Proof.
  induction s; intros ? x; cbn [stop]. cases; lia.
  generalize (IHs ltac:(lia) (jump (S s) x)) (jump_near (S s) x ltac:(lia)). cases; try lia.
  replace l with (s + 1) by lia. lia.
Qed.

(* No hop passes over a top point. *)
Lemma jump_top (s : nat) p x : s <= N -> top p = true -> p < x -> p <= jump s x.
Proof.
  intros ? T ?. unfold jump. cases. lia. assert (height s <= n - 2)%nat by (unfold height; lia).
  apply (hop_ge (pt (height s)) x); eauto using prev_hop, pt_down.
Qed.

Lemma stop_hops j : (j <= n - 2)%nat -> forall x, hops pt j x (stop (Z.to_nat (l - 1) + j) x).
Proof.
  induction j; intros Hj x.
  - assert (forall s : nat, s < l -> stop s x = x) as H. 2: apply H; lia.
    induction s; intro. easy. cbn [stop]. unfold jump. cases; try apply IHs; lia.
  - rewrite Nat.add_succ_r. cbn [stop hops]. eexists. split. 2: apply IHj; lia.
    unfold jump. cases. lia. replace (height _) with j by (unfold height; lia). apply prev_hop. lia.
Qed.

(* The allowances that a probe collects: [al x s] where it enters the stretch below x with the stride s. *)
Section Allowances.
Variable al : Z -> Z -> Z.
Definition entry (s : nat) x := if top x then al x s else 0.
Fixpoint earned (s : nat) x := match s with O => 0 | S r => entry s x + earned r (jump s x) end.

Hypothesis Pos : forall x s, 0 <= al x s.
Lemma entry_pos s x : 0 <= entry s x.
Proof. unfold entry. destruct (top x); auto. lia. Qed.
Lemma earned_pos s : forall x, 0 <= earned s x.
Proof. induction s; intro x; cbn [earned]. lia. generalize (entry_pos (S s) x) (IHs (jump (S s) x)). lia. Qed.

(* What the probes that are passing x have yet to collect.  This stands in for the entry lemma
   and for the double count over a period. *)
Fixpoint pending (s : nat) x :=
  match s with O => 0 | S r => pending r x + if s <? l then 0 else earned r (prev (height s) x) end.

Lemma pending_pos s x : 0 <= pending s x.
Proof. induction s; cbn [pending]. lia. generalize (earned_pos s (prev (height (S s)) x)). cases; lia. Qed.

Lemma pending_step (s : nat) x : s <= N ->
  (if pt (height s) x then earned s x else 0) + pending s (x + 1) <=
  pending s x + if top x then upto (al x) s else 0.
Proof.
  induction s; intro Hs. simpl. destruct pt, pt; lia.
  specialize (IHs ltac:(lia)). cbn [pending earned upto]. rewrite prev_next by (unfold height; lia).
  pose proof (pt_down (height s) (height (S s)) x ltac:(unfold height; lia)) as D.
  generalize (entry_pos (S s) x) (earned_pos s x). unfold entry, jump.
  destruct (pt (height (S s)) x); [rewrite D in IHs by easy|destruct (pt (height s) x)];
    destruct (top x); cases; lia.
Qed.

(* If no stretch offers more than A in all, then not every probe collects more. *)
Lemma not_all_lucky (s : nat) A : s <= N -> (forall x, top x = true -> upto (al x) s <= A < earned s x) -> False.
Proof.
  intros Hs Lucky. assert (forall x, pending s (x + 1) <= pending s x - if top x then 1 else 0) as Dec.
  { intro x. generalize (pending_step s x Hs). destruct (top x) eqn:T.
    2: generalize (earned_pos s x); destruct (pt (height s) x); lia.
    rewrite (pt_down (height s) (n - 2)) by (auto; unfold height; lia). generalize (Lucky x T). lia. }
  destruct many_tops as (p & P & ? & T).
  assert (forall m, 0 <= m -> pending s (p + m * P) <= pending s p - m) as G.
  { apply up_ind. rewrite Z.add_0_r; lia. intros m _ ?.
    generalize (Dec (p + m * P)). rewrite T.
    enough (- pending s (p + m * P + 1) <= - pending s (p + (m + 1) * P)) by lia.
    apply (mono (fun x => - pending s x)). 2: lia. intro x. generalize (Dec x). destruct (top x); lia. }
  generalize (G (pending s p + 1)) (pending_pos s p) (pending_pos s (p + (pending s p + 1) * P)). lia.
Qed.
End Allowances.

(** The ceiling theorem. *)
Variable u : Z.
Hypothesis (Hu : 0 <= u <= l - 1) (Hu3 : 3 * u <= N).
Notation B := (upto (budget N u)).
Definition offer x := allowance N (x - prev (n - 2) x).

Lemma offer_pos x s : 0 <= offer x s.
Proof. unfold offer, allowance. cases; lia. Qed.

Lemma short_strides (s : nat) : s <= N -> 3 * s <= N + 6 -> forall x,
  4 * (x - stop s x) <= B s + Z.max 0 (3 * s - N) + Z.max 0 (3 * s - 3 - N).
Proof.
  induction s; intros ? ? x. cbn [stop upto]; lia. cbn [stop upto].
  generalize (IHs ltac:(lia) ltac:(lia) (jump (S s) x)) (jump_near (S s) x ltac:(lia)).
  generalize (B s). unfold budget. cases; lia.
Qed.

(* The excess lemma, summed over the stretches below the top point p. *)
Lemma excess_lemma (s : nat) : s <= N -> forall p x, top p = true -> p <= x -> 4 * (p - stop s x) <= B s + earned offer s x.
Proof.
  induction s as [[|s] IH] using lt_wf_ind; intros Hs p x T Hx. cbn [stop upto earned]; lia.
  destruct (Z.eq_dec p x) as [<-|].
  2: { cbn [stop upto earned]. generalize (entry_pos _ offer_pos (S s) x).
       specialize (IH s ltac:(lia) ltac:(lia) p (jump (S s) x) T ltac:(apply jump_top; auto; lia)).
       enough (0 <= budget N u (S s)) by lia. unfold budget; cases; lia. }
  destruct (Z_le_dec (3 * S s) (N + 6)) as [Sh|Lo].
  { generalize (short_strides _ Hs Sh p) (earned_pos _ offer_pos s (jump (S s) p)). cbn [earned]. unfold entry. rewrite T.
    change (offer p) with (allowance N (p - prev (n - 2) p)). unfold allowance. cases; lia. }
  destruct s as [|[|s]]; try lia. set (q := prev (n - 2) p).
  assert (top q = true) as Tq by now apply prev_hop. assert (p - N <= q < p) as Hq by (generalize (prev_near (n - 2) p); lia).
  set (x1 := jump (S (S (S s))) p). set (x2 := jump (S (S s)) x1). set (x3 := jump (S s) x2).
  pose proof (IH (S (S s)) ltac:(lia) ltac:(lia) q x1 Tq) as I1.
  pose proof (IH (S s) ltac:(lia) ltac:(lia) q x2 Tq) as I2.
  pose proof (IH s ltac:(lia) ltac:(lia) q x3 Tq) as I3. clear IH.
  cbn [stop upto earned] in *. fold x1 x2 x3 in I1, I2 |- *.
  assert (forall r, N < 3 * r -> budget N u r = N + r) as Bu by (intros; unfold budget; cases; lia).
  rewrite !Bu in * by lia.
  assert (q <= x1) by (apply jump_top; auto; lia).
  assert (q < x1 -> q <= x2) by (apply jump_top; auto; lia).
  assert (q < x2 -> q <= x3) by (apply jump_top; auto; lia).
  assert (p - S (S (S s)) <= x1) by (generalize (jump_near (S (S (S s))) p); cases; lia).
  assert (x1 - S (S s) <= x2) by (generalize (jump_near (S (S s)) x1); cases; lia).
  generalize (entry_pos _ offer_pos (S (S s)) x1) (entry_pos _ offer_pos (S s) x2). unfold entry at 3. rewrite T.
  change (offer p) with (allowance N (p - q)).
  clearbody x1 x2 x3 q. unfold allowance. cases; lia.
Qed.

(* The bound on the least range. *)
Theorem range_bound D : (forall p, top p = true -> D <= p - stop (Z.to_nat (N - 1)) p) ->
  120 * D <= 49 * N * N + 360 - 60 * u * (u + 1).
Proof.
  intro R. apply Z.nlt_ge. intro Big. set (s := Z.to_nat (N - 1)) in *.
  apply (not_all_lucky _ offer_pos s (4 * D - B s - 1)). lia. intros x T.
  generalize (R x T) (excess_lemma s ltac:(lia) x x T ltac:(lia)) (sum_lemma_budgets N u ltac:(lia) ltac:(lia))
    (sum_lemma_allowances N (x - prev (n - 2) x) ltac:(lia) ltac:(generalize (prev_near (n - 2) x); lia)).
  fold s (offer x). clearbody s. lia.
Qed.
End Pattern.

(* If k fails, every probe of some pattern travels far, even without the distributed demon's last hop. *)
Lemma fails_range d (n : nat) l k : 3 <= n -> 1 <= l < k -> fails Alg3 d n l k ->
  exists pt, pattern n l pt /\ forall p, pt (n - 2)%nat p = true ->
    k - (n - 1) - match d with Central => 0 | _ => l end <= p - stop n l pt (Z.to_nat (n + l - 2 - 1)) p.
Proof.
  intros Hn [Hl ?] F. apply fails_window in F as (W & x & ? & C & _); try lia.
  destruct (probe_lemma d n l _ x Hn Hl C) as (pt & Pat & R). assert (k <= W * k) by nia.
  exists pt. split; auto. intros p T. pose proof (stop_hops n l pt Hn Hl Pat _ (le_n _) p) as Hp.
  replace (_ + (n - 2))%nat with (Z.to_nat (n + l - 2 - 1)) in Hp by lia. set (e := stop _ _ _ _ _) in *. destruct d.
  - destruct (R p e); try easy. lia.
  - destruct (R p (prev n l pt O e)). split; auto. exists e. split; auto. apply prev_hop; auto; lia.
    generalize (prev_near n l pt Hn Hl Pat O e). lia.
Qed.

(* The bound on a single probe, which is the report's upper bound. *)
Theorem single_probe d (n : nat) l k : 3 <= n -> 1 <= l ->
  n + (n - 2) * l + (n - 2) * (n - 3) / 2 + match d with Central => 0 | Distributed => l end <= k ->
  stabilizes Alg3 d n l k.
Proof.
  intros Hn Hl Hk. assert (0 <= (n - 2) * (n - 3) /\ l <= (n - 2) * l) by nia.
  assert (l < k) by (destruct d; Z.div_mod_to_equations; lia).
  apply stabilizes_iff; try lia. intros (pt & Pat & R)%fails_range; try lia.
  pose proof Pat as (_ & _ & (p & T) & _).
  generalize (R p T) (stop_strides n l pt Hn Hl Pat (Z.to_nat (n + l - 2 - 1)) ltac:(lia) p).
  generalize (stop n l pt (Z.to_nat (n + l - 2 - 1)) p). rewrite Z2Nat.id by lia. clear R.
  intro. cases; Z.div_mod_to_equations; lia.
Qed.

Theorem ceiling_theorem : Ceiling_theorem.
Proof.
  intros d n l k Hn Hl. unfold ceiling. remember (n + l - 2) as N eqn:EN. set (u := Z.min _ _).
  assert (0 <= u <= l - 1 /\ 3 * u <= N) as [Hu Hu3] by (unfold u; Z.div_mod_to_equations; lia).
  clearbody u. intro Hk.
  assert (49 * N * N + 120 * (n + 2 + match d with Central => 0 | _ => l end) - 60 * u * (u + 1) < 120 * k) as K.
  { Z.div_mod_to_equations. lia. }
  clear Hk. assert (l < k).
  { assert (9 * (u * u) <= N * N) by nia. assert (0 <= (N - 2) * (N - 2)) by nia. destruct d; lia. }
  apply stabilizes_iff; try lia. intros (pt & Pat & R)%fails_range; try lia.
  generalize (range_bound n l pt Hn Hl Pat u Hu ltac:(lia) _ R). rewrite <- EN. lia.
Qed.
