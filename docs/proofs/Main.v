(* The list of what is proved, and what those proofs assume: nothing.

   The first part has the claims of the 1993 report, under the names that it gives them. The second has the theorems
   of the manual. A name that begins with a capital is a claim of Statements.v. *)
Require Import Algorithm2 Stages TwoRings FinerCeiling Sawtooth OneStretch ExactValue.

(** * The report *)

Theorem legal_is_total : Legal_is_total.
Proof. intros n l k s Hn Hl. exact (legal_total Alg2 Central n l k Hn Hl s). Qed.

(* Lemmas 4.1, 4.3 and 5.1. So every run is fair, and that of [fails] too. *)
Theorem every_machine_moves : forall a d (n : nat) l k, 2 <= n -> 1 <= l < k ->
  forall r, run a d n l k r -> forall i, (i < n)%nat -> exists t, r (S t) i <> r t i.
Proof. exact every_machine_moves. Qed.

(* Also Lemma 4.4 and Theorem 4.5, since [stabilizes] includes convergence. *)
Theorem corollary_4_6 : forall (n : nat) l k, 2 <= n -> 1 <= l < k -> (n - 2) * l + 1 <= k ->
  stabilizes Alg2 Central n l k.
Proof. intros. apply alg2_upper; lia. Qed.

Theorem lemma_4_7 : forall (n : nat) l, 3 <= n -> 1 <= l -> ~ stabilizes Alg2 Central n l ((n - 2) * l).
Proof. intros n l ? ?. rewrite alg2_exact; nia. Qed.

Theorem theorem_4_8 : Theorem_4_8.
Proof. intros n l k ? ? ?. rewrite alg2_exact; lia. Qed.

Theorem corollary_4_9 : forall (n : nat) l k, 2 <= n -> 1 <= l < k -> (n - 2) * l + 2 <= k ->
  stabilizes Alg2 Distributed n l k.
Proof. intros. apply alg2_upper; lia. Qed.

Theorem lemma_4_10 : forall (n : nat) l, 3 <= n -> 1 <= l -> fails Alg2 Distributed n l ((n - 2) * l + 1).
Proof. exact alg2_distributed. Qed.

Theorem theorem_4_11 : Theorem_4_11.
Proof. intros n l k ? ? ?. rewrite alg2_exact; lia. Qed.

(* Also Lemma 5.2 and Theorem 5.3. *)
Theorem corollary_5_4 : forall (n : nat) l k, 3 <= n -> 1 <= l ->
  n + (n - 2) * l + (n - 2) * (n - 3) / 2 <= k -> stabilizes Alg3 Central n l k.
Proof. intros. apply single_probe; lia. Qed.

Theorem lemma_5_5 : forall (n : nat) l, 3 <= n -> 1 <= l -> fails Alg3 Central n l (n - 1 + (n - 2) * l).
Proof.
  intros n l ? ?. replace (n - 1 + _) with (stages n l 1 0). apply stages_theorem; try change (2 ^ 0%nat) with 1; lia.
  unfold stages. change (2 ^ 0%nat) with 1. Z.div_mod_to_equations. lia.
Qed.

Theorem lemma_5_6 : forall (n : nat) l, 1 <= l <= n - 2 ->
  fails Alg3 Central n l (n - 1 + (n - 2) * l + (n - 2 - l) * l).
Proof.
  intros n l ?. replace (n - 1 + _ + _) with (stages n l 1 1). apply stages_theorem; try change (2 ^ 1%nat) with 2; lia.
  unfold stages. change (2 ^ 1%nat) with 2. Z.div_mod_to_equations. lia.
Qed.

Theorem corollary_5_10 : forall (n : nat) l k, 3 <= n -> 1 <= l ->
  n + (n - 1) * l + (n - 2) * (n - 3) / 2 <= k -> stabilizes Alg3 Distributed n l k.
Proof. intros. apply single_probe; lia. Qed.

(* Section 5.3: Algorithm 3 needs more states than Algorithm 2. *)
Theorem more_states : forall (n : nat) l, 3 <= n -> 1 <= l ->
  exists K, fails Alg3 Central n l K /\ forall k, K <= k -> stabilizes Alg2 Central n l k.
Proof. intros n l ? ?. eexists. split. now apply lemma_5_5. intros. apply corollary_4_6; nia. Qed.

(** * The manual *)

(* docs/methods/window.md *)
Theorem only_convergence : Only_convergence.
Proof. exact stabilizes_iff. Qed.
Theorem window_lemma : Window_lemma.
Proof. exact window_lemma. Qed.
Theorem window_criterion : Window_criterion.
Proof. exact window_criterion. Qed.

(* docs/methods/constructions.md *)
Theorem alg2_fails : Alg2_fails.
Proof. exact alg2_fails. Qed.
Theorem stages_theorem : Stages_theorem.
Proof. exact stages_theorem. Qed.
Theorem three_eighths : Three_eighths.
Proof. exact three_eighths. Qed.

(* docs/methods/bounds.md *)
Theorem probe_lemma : Probe_lemma.
Proof. exact probe_lemma. Qed.
Theorem run_lemma : Run_lemma.
Proof. exact run_lemma. Qed.
Theorem ceiling_theorem : Ceiling_theorem.
Proof. exact ceiling_theorem. Qed.
Theorem walks_theorem : Walks_theorem.
Proof. exact walks_theorem. Qed.
Theorem ring_ceilings : Ring_ceilings.
Proof. exact ring_ceilings. Qed.
Theorem finer_ceiling : Finer_ceiling.
Proof. exact finer_ceiling. Qed.
Theorem blow_up_lemma : Blow_up_lemma.
Proof. exact blow_up_lemma. Qed.
Theorem sawtooth_ring : Sawtooth_ring.
Proof. exact sawtooth_ring. Qed.
Theorem beyond_three_eighths : Beyond_three_eighths.
Proof. exact beyond_three_eighths. Qed.
Theorem one_stretch : One_stretch.
Proof. exact one_stretch. Qed.

(* Two checkers, which the generated files run on the product's evidence. The first rests on the lemmas of
   docs/methods/patterns.md. *)
Theorem exact_value : forall d (n : nat) l K coasting weights charged U first steps,
  (3 <=? n) && (1 <=? l) && (l <? K - 1) && replay d n l (K - 1) (read first) (read first) steps &&
  upper_ok d n l K coasting weights charged U = true -> stable_from d n l K.
Proof. exact exact_value. Qed.
Theorem ring_ceiling_sound : forall (n : nat) l tiers, 3 <= n -> 1 <= l -> proper (n + l - 2) tiers ->
  at_most n l (ring_ceiling n l tiers).
Proof. exact ring_ceiling_sound. Qed.

Definition everything :=
  (legal_is_total, every_machine_moves, corollary_4_6, lemma_4_7, theorem_4_8, corollary_4_9, lemma_4_10,
   theorem_4_11, corollary_5_4, lemma_5_5, lemma_5_6, corollary_5_10, more_states,
   only_convergence, window_lemma, window_criterion, alg2_fails, stages_theorem, three_eighths,
   probe_lemma, run_lemma, ceiling_theorem, walks_theorem, ring_ceilings, finer_ceiling,
   blow_up_lemma, sawtooth_ring, beyond_three_eighths, one_stretch, exact_value, ring_ceiling_sound).
Print Assumptions everything.
