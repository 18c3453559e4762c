(* The finer ceiling 0.3872 N^2 + 400 N + n: the walks theorem for all large rings at once.

   Lengths are measured in units of N / 384000. For a box of stretches, the strides fall into at most 123
   intervals, in each of which the budgets are constant and c(s) has a constant lower bound. So Phi is at most N^2
   times a finite sum, plus O(N) for the ends of the intervals. At most 64 hops are counted in a stretch, and each
   stride s gets the standard budget of s + 64, so that none of those hops has a lower budget than the interval in
   which it began. For N < 10000 the ceiling theorem is stronger, and is used instead. *)
Require Export Boxes.

Local Notation U := 384000.
Local Notation W := 6400.                 (* a sixtieth *)

(** The finite check. *)
Definition row := list (bool * Z * Z * Z).
Definition row_at jl j : row := map (fun t => (j <? threshold t, weight t, 96 * beta t j, 96 * beta t (Z.max j jl))) standard.
Fixpoint rows jl (k : nat) := match k with O => [] | S j => (j * W, row_at jl j) :: rows jl j end.
Definition term G c (low : bool) b b' := if low then Z.max 0 (G - c * b) else G - Z.min c 2 * b + Z.max 0 (G - b').
Fixpoint rate G c (r : row) := match r with [] => 0 | (low, w, b, b') :: rest => w * term G c low b b' + rate G c rest end.

(* Pairs (p, c), with p falling: the strides below p need c hops for the parts x and y. *)
Fixpoint marks_of (fuel : nat) x y kx ky px py p := match fuel with O => [] | S f =>
  if py <=? px then let p := Z.min p px in (p, kx + 1 + ky + 2) :: marks_of f x y (kx + 1) ky (x / (kx + 1 + 1)) py p
  else let p := Z.min p py in (p, kx + (ky + 1) + 2) :: marks_of f x y kx (ky + 1) px (y / (ky + 1 + 1)) p end.

(* The integral of the rate over the strides below r. *)
Fixpoint integral G (rs : list (Z * row)) : list (Z * Z) -> Z -> Z -> Z :=
  match rs with [] => fun _ _ _ => 0 | (lo, w) :: below =>
  fix within ms r c := match ms with
    | [] => (r - lo) * rate G c w + integral G below ms lo c
    | (p, c') :: later => if lo <? p then let p := Z.min p r in (r - p) * rate G c w + within later p c'
                          else (r - lo) * rate G c w + integral G below ms lo c
    end end.

Definition area t := W * sum (fun j => 96 * beta t j) 60.
Definition born jl t := if jl <? threshold t then 1 else 2.
Definition overdraft jl := weighted standard (fun t => born jl t * (area t - 3872 * 14745600)).   (* 0.3872 U^2 *)
Definition box_sum rs over i i' j j' := let y := Z.max (i - j' - 1) (i / 2) in
  integral (i' + 1) rs ((i, 2) :: marks_of 62 j y 0 0 (j / 1) (y / 1) i) U 1 + over.
(* The stretches whose length lies in the sixtieth jl. *)
Definition strip (jl : nat) := boxes (box_sum (rows jl 60) (overdraft jl)) 64 (jl * W) (jl * W + W - 1) 0 ((jl + 1) * 3200) 0.

Lemma all_strips : forallb (fun jl => strip jl <=? 0) (seq 0 60) = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

(** What the standard tiers obey. *)
Lemma standard_facts t : In t standard -> 40 <= threshold t <= 46 /\ 0 < weight t /\ forall j, 0 <= j ->
  63 <= beta t j <= beta t (j + 1) /\ beta t j <= 4000 /\ (threshold t <= j -> 2000 <= beta t j).
Proof.
  intro Ht. assert (40 <= threshold t <= 46 /\ 0 < weight t /\ forall j, 59 <= j -> beta t j = beta t 59) as (? & ? & Top).
  { destruct Ht as [<-|[<-|[<-|[]]]]; cbn [threshold weight beta listed_tier]; repeat split; try lia;
      intros; now rewrite Z.min_r. }
  split; auto. split; auto. intros j ?.
  assert (forallb (fun t => forallb (fun j : nat => (63 <=? beta t j) && (beta t j <=? beta t (j + 1)) && (beta t j <=? 4000) &&
    ((j <? threshold t) || (2000 <=? beta t j))) (seq 0 60)) standard = true) as G by vm_cast_no_check (eq_refl true).
  rewrite forallb_forall in G. specialize (G t Ht). rewrite forallb_forall in G.
  specialize (G (Z.to_nat (Z.min j 59)) ltac:(apply in_seq; lia)). rewrite Z2Nat.id in G by lia.
  destruct (Z.min_spec j 59) as [[? E]|[? E]]; rewrite E in G. lia. rewrite (Top j), (Top (j + 1)); lia.
Qed.
Lemma standard_mono t i j : In t standard -> 0 <= i <= j -> beta t i <= beta t j.
Proof. intros (_ & _ & H)%standard_facts [? G]. revert j G. apply up_ind. lia. intros j ?. generalize (H j). lia. Qed.
Lemma weighted_const c : weighted standard (fun _ => c) = 1000 * c.
Proof. cbn [weighted standard fold_right weight listed_tier]. lia. Qed.
Lemma standard_le f g : (forall t, In t standard -> f t <= g t) -> weighted standard f <= weighted standard g.
Proof. intro H. apply weighted_le. intros t ?. split; auto. now apply standard_facts. Qed.

Definition term_at G c jl j t := term G c (j <? threshold t) (96 * beta t j) (96 * beta t (Z.max j jl)).
Lemma rate_eq G c jl j : rate G c (row_at jl j) = weighted standard (term_at G c jl j).
Proof. unfold row_at. induction standard as [|t r IH]. easy. cbn [map rate]. now rewrite IH. Qed.
Lemma rate_range G c jl j : 0 <= G <= U -> 1 <= c -> 0 <= j -> Z.abs (rate G c (row_at jl j)) <= 2000 * U.
Proof.
  intros. assert (forall t, In t standard -> - 2 * U <= term_at G c jl j t <= 2 * U) as K.
  { intros t (_ & _ & F)%standard_facts. generalize (F j) (F (Z.max j jl)) (Z.mul_nonneg_nonneg c (96 * beta t j)).
    unfold term_at, term. destruct (Z.min_spec c 2) as [[? ->]|[? ->]]; [replace c with 1 by lia|]; cases; lia. }
  rewrite rate_eq. generalize (standard_le (fun _ => - 2 * U) (term_at G c jl j) ltac:(apply K))
    (standard_le (term_at G c jl j) (fun _ => 2 * U) ltac:(apply K)). rewrite !weighted_const. lia.
Qed.

Section Large.
Variable N : Z.
Hypothesis HN : 10000 <= N.

Definition scaled t := Build_tier ((threshold t * N + 59) / 60) (weight t) (fun s => beta t (60 * (s + 64) / N) * N / 4000 + 1).
Lemma weighted_scaled f : weighted (map scaled standard) f = weighted standard (fun t => f (scaled t)).
Proof. reflexivity. Qed.
Lemma scaled_high t j s : j * N <= 60 * s < (j + 1) * N -> threshold (scaled t) <= s <-> threshold t <= j.
Proof.
  intro. cbn [threshold scaled]. enough (threshold t * N <= 60 * s <-> threshold t <= j) by (Z.div_mod_to_equations; lia). nia.
Qed.

(** Sums over intervals.  The strides below r units are 1..[under r]. *)
Definition under r := Z.to_nat ((r * N - 1) / U).

Lemma interval_sum f q r v V : 0 <= q <= r -> Z.abs v <= V -> (forall s, 1 <= s -> q * N <= U * s < r * N -> f s <= N * v) ->
  U * (upto f (under r) - upto f (under q)) <= N * N * ((r - q) * v) + U * N * V.
Proof.
  intros ? ? Hf. assert (0 <= q * N <= r * N) by nia. set (a := under q). set (b := under r).
  assert (q * N - U <= U * a <= q * N /\ r * N - U <= U * b <= r * N /\ a <= b /\ (0 < b -> U * b < r * N))
    by (unfold a, b, under; Z.div_mod_to_equations; lia).
  pose proof (upto_between f (N * v) a b ltac:(lia) ltac:(lia) ltac:(intros; apply Hf; lia)) as K. rewrite !Nat2Z.id in K.
  assert (forall z, Z.abs z <= U -> z * v <= U * V) as E by (clear - H0; nia).
  generalize (Z.mul_le_mono_nonneg_l _ _ N ltac:(lia) (E (U * (b - a) - (r - q) * N) ltac:(lia))). lia.
Qed.
Lemma under_ends : under 0 = O /\ under U = Z.to_nat (N - 1).
Proof. unfold under. Z.div_mod_to_equations. lia. Qed.

(** One tier. *)
Section Tier.
Variable t : tier.
Hypothesis Ht : In t standard.
Notation v := (scaled t).

Lemma all_budgets : U * U * spent v (N - 1) <= N * N * area t + U * U * (125 * N).
Proof.
  destruct (standard_facts t Ht) as (_ & _ & F). set (f := fun s => N * (96 * beta t (60 * s / N))).
  assert (forall s, 0 <= s -> 0 <= f s <= N * U) as Rg.
  { intros s ?. generalize (F (60 * s / N) ltac:(apply Z.div_pos; lia)). unfold f. nia. }
  assert (forall k : nat, U * upto f (under (k * W)) <= N * N * (W * sum (fun j => 96 * beta t j) k) + k * (U * N * U)) as Cells.
  { induction k. change (O * W) with 0. rewrite (proj1 under_ends). cbn [upto sum]. lia. cbn [sum].
    refine (_ (interval_sum f (k * W) (S k * W) (96 * beta t k) U _ _ _)). lia. lia. generalize (F k); lia.
    intros s ? ?. unfold f. rewrite <- (Z.div_unique (60 * s) N k (60 * s - N * k)); lia. }
  specialize (Cells 60%nat). change (60%nat * W) with U in Cells. rewrite (proj2 under_ends) in Cells.
  assert (forall h m : nat, h = 64 :> Z -> U * upto (beta v) m + upto f h <= upto f (m + h) + U * m) as Shift.
  { intros h m Eh. induction m; cbn [upto Nat.add]. lia. replace (Z.of_nat (S (m + h))) with (S m + 64) by lia.
    unfold f at 3. unfold scaled at 2. cbn [beta]. generalize (beta t (60 * (S m + 64) / N)). intro. Z.div_mod_to_equations. lia. }
  specialize (Shift (Z.to_nat 64) (Z.to_nat (N - 1)) eq_refl). rewrite <- Z2Nat.inj_add in Shift by lia.
  generalize (upto_between f (N * U) (N - 1) (N - 1 + 64) ltac:(lia) ltac:(lia) ltac:(intros; apply Rg; lia))
    (upto_above f 0 0 64 ltac:(lia) ltac:(lia) ltac:(intros; apply Rg; lia)) (eq_refl : upto f (Z.to_nat 0) = 0).
  unfold spent, area. lia.
Qed.

Lemma hop_budgets s h h' j : 0 <= h <= h' -> h <= s -> h <= 64 -> 0 <= j -> j * N <= 60 * (s + 1) ->
  h * (beta t j * N) <= 4000 * (spent v s - spent v (s - h')).
Proof.
  intros. assert (forall r i, 0 <= i -> i * N <= 60 * (r + 64) -> beta t i * N / 4000 + 1 <= beta v r) as K.
  { intros r i ? ?. apply Z.add_le_mono_r, Z.div_le_mono, Z.mul_le_mono_nonneg_r, standard_mono; auto; try lia.
    split; auto. apply Z.div_le_lower_bound; lia. }
  assert (0 <= beta t 0 * N / 4000) by (generalize (proj2 (proj2 (standard_facts t Ht)) 0); intro; apply Z.div_pos; nia).
  generalize (upto_above (beta v) (beta t j * N / 4000 + 1) (s - h) s ltac:(lia) ltac:(lia) ltac:(intros; apply K; lia))
    (upto_above (beta v) 0 (Z.max 0 (s - h')) (s - h) ltac:(lia) ltac:(lia) ltac:(intros r ?; generalize (K r 0); lia))
    (Z.mul_le_mono_nonneg_l (beta t j * N) (4000 * (beta t j * N / 4000 + 1)) h ltac:(lia) ltac:(Z.div_mod_to_equations; lia)).
  unfold spent. replace (Z.to_nat (Z.max 0 (s - h'))) with (Z.to_nat (s - h')) by lia. lia.
Qed.

Lemma charged_le L x y G jl j c s : L <= N -> U * (L - 1) < G * N -> 0 <= jl -> jl * N <= 60 * (L - 1) ->
  1 <= s -> 0 <= j -> j * N <= 60 * s < (j + 1) * N ->
  1 <= c <= 64 -> c <= (if L <=? s then 1 else (x - 1) / s + (y - 1) / s + 2) ->
  U * charged N L L x y v s <= N * term_at G c jl j t + 2 * U.
Proof.
  intros ? ? ? ? ? ? Hj ? Hc. destruct (standard_facts t Ht) as (? & _ & F). pose proof (scaled_high t j s Hj) as Hi.
  assert (forall r h h' i, 0 <= h <= h' -> h <= r -> h <= 64 -> 0 <= i -> i * N <= 60 * (r + 1) ->
    U * surplus L v r h' <= N * (G - h * (96 * beta t i)) + U) as Su.
  { intros r h h' i ? ? ? ? ?. generalize (hop_budgets r h h' i). unfold surplus. lia. }
  assert (forall z, 0 <= N * Z.max 0 z /\ N * z <= N * Z.max 0 z) as Mx by (clear - HN; nia).
  unfold charged, term_at, term, regular. destruct (Z.leb_spec (threshold v) s), (Z.ltb_spec j (threshold t)); try lia.
  - assert (2 <= s) by (generalize (Z.mul_le_mono_nonneg_r 40 j N); lia).
    assert (Z.min c 2 <= needs L x y v s) by (revert Hc; unfold needs; cases; lia).
    generalize (Su s (Z.min c 2) (needs L x y v s) j ltac:(lia) ltac:(lia) ltac:(lia) ltac:(lia) ltac:(lia)).
    destruct (Mx (G - 96 * beta t (Z.max j jl))) as [M0 M1]. set (M := N * Z.max 0 _) in *.
    enough (worst N L L x y v s <= M / U + 1) by (rewrite (Z.mul_add_distr_l N _ (Z.max _ _)); fold M; generalize (Z.mul_div_le M U); lia).
    clearbody M. apply greatest_le. generalize (Z.div_pos M U); lia. intros r [? _].
    enough (U * either L L x y v r <= M + U) by (generalize (Z.mul_succ_div_gt M U); lia). clear Hc. destruct (Z_le_dec (L - 1) r).
    + assert (forall h', 1 <= h' -> U * surplus L v r h' <= M + U) as K.
      { intros h' ?. refine (_ (Su r 1 h' (Z.max j jl) _ _ _ _ _)); lia. }
      generalize (K 1) (K 2). unfold either, regular, needs. cases; lia.
    + generalize (hop_budgets r 2 2 j) (Z.mul_le_mono_nonneg_r 2000 (beta t j) N) (F j).
      unfold either, regular, needs, surplus. cases; lia.
  - assert (c <= needs L x y v s) by (revert Hc; unfold needs; cases; lia).
    generalize (Mx (G - c * (96 * beta t j))). clear Hc. destruct (Z_le_dec c s).
    + generalize (Su s c (needs L x y v s) j). lia.
    + enough (surplus L v s (needs L x y v s) <= 0) by lia.
      assert (s * (s + 1) / 2 <= 33 * s) by (apply Z.div_le_upper_bound; nia).
      assert (s * 132000 <= s * (beta t j * N)) by (apply Z.mul_le_mono_nonneg_l; generalize (F j); nia).
      generalize (hop_budgets s s (needs L x y v s) j). unfold surplus. lia.
Qed.
End Tier.

(** One stretch. *)
Section Stretch.
Variables (L x y G jl : Z).
Hypothesis (HL : L <= N) (HG : 0 <= G <= U) (LG : U * (L - 1) < G * N) (Hjl : 0 <= jl) (Ljl : jl * N <= 60 * (L - 1)).

Definition enough_hops (m : Z * Z) := 1 <= snd m <= 64 /\ forall s, 1 <= s -> U * s < fst m * N ->
  snd m <= if L <=? s then 1 else (x - 1) / s + (y - 1) / s + 2.
Definition load s := U * weighted standard (fun t => charged N L L x y (scaled t) s) - 2000 * U.

Lemma one_interval (j : nat) q r c : j * W <= q <= r -> r <= j * W + W -> enough_hops (r, c) ->
  U * (upto load (under r) - upto load (under q)) <= N * N * ((r - q) * rate G c (row_at jl j)) + U * N * (2000 * U).
Proof.
  intros ? ? [Hc En]. cbn [fst snd] in *. apply interval_sum. lia. apply rate_range; lia. intros s ? ?. rewrite rate_eq.
  assert (j * N <= 60 * s < (j + 1) * N) by nia.
  refine (_ (standard_le (fun t => U * charged N L L x y (scaled t) s + 0) (fun t => N * term_at G c jl j t + 2 * U) _)).
  - rewrite !weighted_linear, !weighted_const. unfold load. lia.
  - intros t ?. rewrite Z.add_0_r. apply charged_le; auto; try lia. apply En; lia.
Qed.
Lemma enough_lower p r c : enough_hops (r, c) -> p <= r -> enough_hops (p, c).
Proof. intros [? H] ?. split; auto. intros s ? ?. apply H; cbn [fst] in *; nia. Qed.

Lemma integral_sound (k : nat) : forall ms r c, Forall enough_hops ms -> enough_hops (r, c) -> 0 <= r -> k * W - W <= r <= k * W ->
  U * upto load (under r) <= N * N * integral G (rows jl k) ms r c + (k + length ms) * (U * N * (2000 * U)).
Proof.
  induction k as [|j IH]. { intros ms r c _ _ ? ?. replace r with 0 by lia. rewrite (proj1 under_ends). cbn [upto rows integral]. nia. }
  assert (forall ms r c, Forall enough_hops ms -> enough_hops (r, c) -> j * W <= r <= j * W + W -> U * upto load (under r) <=
    N * N * ((r - j * W) * rate G c (row_at jl j) + integral G (rows jl j) ms (j * W) c) + (S j + length ms) * (U * N * (2000 * U))) as Last.
  { intros ms r c Ms En ?. generalize (IH ms (j * W) c Ms ltac:(apply (enough_lower _ r); [easy|lia]) ltac:(lia) ltac:(lia))
      (one_interval j (j * W) r c ltac:(lia) ltac:(lia) En). lia. }
  induction ms as [|[p c'] ms IHms]; intros r c Ms En ? ?. apply Last; auto; lia.
  cbn [rows integral] in *. destruct (Z.ltb_spec (j * W) p). 2: apply Last; auto; lia.
  inversion_clear Ms as [|? ? En' Ms']. cbn [length].
  generalize (IHms (Z.min p r) c' Ms' ltac:(apply (enough_lower _ p); [easy|lia]) ltac:(lia) ltac:(lia))
    (one_interval j (Z.min p r) r c ltac:(lia) ltac:(lia) En). generalize (Z.min p r). lia.
Qed.

Variables (i x0 y0 : Z).
Hypothesis (Hi : i * N <= U * (L - 1)) (Hx : x0 * N <= U * x) (Hy : y0 * N <= U * y) (Hxy : 1 < L -> 1 <= x /\ 1 <= y).

Lemma mark_sound p kx ky : p <= i -> 0 <= kx -> 0 <= ky -> kx + ky <= 62 -> kx * p <= x0 -> ky * p <= y0 -> enough_hops (p, kx + ky + 2).
Proof.
  intros. split; cbn [fst snd]. lia. intros s Hs Hp. assert (s < L) by nia.
  assert (forall k z0 z, 0 <= k -> k * p <= z0 -> z0 * N <= U * z -> 1 <= z -> k <= (z - 1) / s) as K.
  { clear - HN Hs Hp. intros k z0 z ? Kp ? ?. apply Z.div_le_lower_bound. lia. destruct (Z.eq_dec k 0) as [->|]. lia.
    apply (Z.mul_lt_mono_pos_l k) in Hp. 2: lia. apply (Z.mul_le_mono_nonneg_r _ _ N) in Kp; lia. }
  generalize (K kx x0 x) (K ky y0 y). cases; lia.
Qed.
Lemma marks_sound (f : nat) : forall kx ky p, p <= i -> 0 <= kx -> 0 <= ky -> kx + ky + f <= 62 -> kx * p <= x0 -> ky * p <= y0 ->
  let ms := marks_of f x0 y0 kx ky (x0 / (kx + 1)) (y0 / (ky + 1)) p in Forall enough_hops ms /\ length ms = f.
Proof.
  assert (forall k p q z, 0 <= k -> k * p <= z -> q <= p -> k * q <= z) as Old by (clear; nia).
  assert (forall k p z, 0 <= k -> (k + 1) * Z.min p (z / (k + 1)) <= z) as New.
  { intros k p z ?. apply Old with (z / (k + 1)); try apply Z.mul_div_le; lia. }
  induction f; intros kx ky p ? ? ? ? ? ?; cbn [marks_of]. split; auto.
  cases; cbn [length]; rewrite Forall_cons_iff, Nat.succ_inj_wd, and_assoc; (split; [apply mark_sound|apply IHf]);
    auto; try lia; apply Old with p; lia.
Qed.
End Stretch.

Lemma upto_load L x y (m : nat) :
  upto (load L x y) m = U * weighted standard (fun t => upto (charged N L L x y (scaled t)) m) - 2000 * U * m.
Proof. induction m; cbn [upto]. easy. rewrite IHm. unfold load. cbn [weighted standard fold_right weight listed_tier]. lia. Qed.

Local Opaque boxes integral marks_of rows.
Lemma all_cheap L x : 1 <= L <= N -> 1 <= x -> 2 * x <= L + 1 ->
  cheap N (map scaled standard) (3872 * N * N / 10000 + 400 * N + 1) L x.
Proof.
  intros HL Hx Hx2. exists L, L, x, (L - x). repeat split; try lia. rewrite !weighted_scaled.
  assert (forall z, 0 <= z < N -> exists a, 0 <= a < U /\ a * N <= U * z < (a + 1) * N) as Units.
  { intros z ?. exists (U * z / N). Z.div_mod_to_equations. nia. }
  destruct (Units (L - 1)) as (a & ? & Ha). lia. destruct (Units (x - 1)) as (b & ? & Hb). lia. clear Units.
  assert (2 * b <= a) by nia. assert (exists jl : nat, jl * W <= a < jl * W + W) as [jl ?].
  { exists (Z.to_nat (a / W)). Z.div_mod_to_equations. lia. }
  assert (jl * N <= 60 * (L - 1) < (jl + 1) * N) as Hjl by nia.
  pose proof (proj1 (forallb_forall _ _) all_strips jl ltac:(apply in_seq; lia)) as K. apply Z.leb_le in K.
  apply (boxes_sound _ a b) in K as (i & i' & j & j' & ? & ? & ? & ? & K); try lia.
  unfold box_sum in K. set (y := Z.max _ _) in K. assert (forall p q, p <= q -> p * N <= q * N) as Mo by (clear - HN; nia).
  assert (0 <= y /\ y * N <= U * (L - x)) as [? Hy].
  { assert (0 <= i / 2 /\ 2 * (i / 2) <= a) by (Z.div_mod_to_equations; lia).
    generalize (Mo (i - j' - 1) (a - b - 1)) (Mo (2 * (i / 2)) a). unfold y. destruct (Z.max_spec (i - j' - 1) (i / 2)) as [[? ->]|[? ->]]; lia. }
  clearbody y. pose proof (Mo i a ltac:(lia)). pose proof (Mo a i' ltac:(lia)). pose proof (Mo j b ltac:(lia)).
  destruct (marks_sound L x (L - x) (i' + 1) jl) with (i := i) (x0 := j) (y0 := y) (f := 62%nat) (kx := 0) (ky := 0) (p := i)
    as [Ms Len]; try lia.
  change (0 + 1) with 1 in Ms, Len. revert K Ms Len. generalize (marks_of 62 j y 0 0 (j / 1) (y / 1) i). intros ms K Ms Len.
  assert (enough_hops L x (L - x) (i, 0 + 0 + 2)) as First by (apply (mark_sound _ _ _ (i' + 1) jl) with (i := i) (x0 := j) (y0 := y); lia).
  assert (enough_hops L x (L - x) (U, 1)) as Any.
  { split; cbn [snd]. lia. intros s ? _. generalize (Z.div_pos (x - 1) s) (Z.div_pos (L - x - 1) s). cases; lia. }
  pose proof (integral_sound L x (L - x) (i' + 1) jl ltac:(lia) ltac:(lia) ltac:(lia) ltac:(lia) ltac:(lia)
    60 ((i, 2) :: ms) U 1 (Forall_cons _ First Ms) Any ltac:(lia) ltac:(lia)) as I.
  rewrite (proj2 under_ends), upto_load, Z2Nat.id in I by lia. cbn [length] in I. rewrite Len in I.
  apply (Z.mul_le_mono_nonneg_l _ _ (N * N)) in K. 2: apply Z.square_nonneg.
  revert I K. generalize (integral (i' + 1) (rows jl 60) ((i, 2) :: ms) U 1). intros X I K.
  set (D := 3872 * N * N / 10000 + 400 * N + 1).
  assert (3872 * (N * N) + 4000000 * N <= 10000 * D) as HD by (unfold D; Z.div_mod_to_equations; lia). clearbody D.
  clear - HN Hjl HD I K. refine (_ (standard_le
    (fun t => U * U * Phi N L L x (L - x) (scaled t) + U * U * 275 * N)
    (fun t => U * U * D * births L (scaled t) + (N * N * (born jl t * (area t - 3872 * 14745600)) +
              (U * U * upto (charged N L L x (L - x) (scaled t)) (Z.to_nat (N - 1)) + 0))) _)).
  - rewrite !weighted_linear, !weighted_const. fold (overdraft jl). lia.
  - intros t Ht. generalize (all_budgets t Ht) (scaled_high t jl (L - 1) Hjl). clear I K. unfold Phi, births, born. cases; lia.
Qed.
End Large.

Theorem finer_ceiling : Finer_ceiling.
Proof.
  intros d n l k Hn Hl N Hk. pose proof (Z.square_nonneg N). destruct (Z_le_dec 10000 N) as [HN|].
  - apply (cheap_ceiling n l (map (scaled N) standard) (3872 * N * N / 10000 + 400 * N)); auto.
    + split. easy. intros v (t & <- & (? & ? & _)%standard_facts)%in_map_iff. fold N. cbn [threshold weight scaled].
      Z.div_mod_to_equations. nia.
    + now apply all_cheap.
    + destruct d; Z.div_mod_to_equations; lia.
  - apply ceiling_theorem; auto. unfold ceiling. fold N. set (u := Z.min _ _).
    assert (0 <= u * (u + 1)) by (generalize u; nia). assert (2 <= N) by lia. assert (N * N <= 10000 * N) by nia.
    clearbody u N. Z.div_mod_to_equations. lia.
Qed.
