(* The window lemma and its converse, as in docs/methods/window.md.

   Any k^n steps contain a cycle. On a cycle the winding number is constant, so the cycle lifts to a run on whole
   numbers in which all machines gain the same amount in each period. Some machine moves, so all do: that is
   fairness. Looking back from a move of each machine bounds the total of the gaps, and then each gap. *)
Require Export Winding.

(* A run on whole numbers in which every machine gains the same amount in each period. *)
Record climbing a d (n : nat) l M (x : Z -> state) (P shift : Z) : Prop := {
  cl_n : 2 <= n;
  cl_P : 0 < P;
  cl_step : forall t, step_by d n (window_rule a n l M) (x t) (x (t + 1));
  cl_per : forall t i, (i < n)%nat -> x (t + P) i = x t i + shift;
  cl_low : forall t, M <= x t O - x t (n - 1)%nat;
  cl_ord : forall t, ordered n (x t) }.

Section Climbing.
Context {a d n l M x P shift} (C : climbing a d n l M x P shift).
Notation last := (n - 1)%nat.
Ltac facts := pose proof C as [Hn HP St Per Low Or].

Lemma rises i t u : (i < n)%nat -> t <= u -> x t i <= x u i.
Proof.
  facts. intro Hi. apply (mono (fun t => x t i)). intro w. destruct (step_each (St w) i Hi) as [|[]]; lia.
Qed.

Lemma earlier i t u : (i < n)%nat -> x t i < x u i -> t < u.
Proof. intros Hi. generalize (rises i u t Hi). lia. Qed.

(* Lemma 2: some machine moves, so all do. *)
Lemma no_machine_rests : 0 < shift.
Proof.
  facts. destruct (St 0) as (p & (i & Hi & E) & _ & H). specialize (H i Hi). rewrite E in H. destruct H.
  generalize (rises i (0 + 1) (0 + P)) (Per 0 i). lia.
Qed.

(* The step in which machine i reaches v. *)
Lemma passes i v : {t | (i < n)%nat -> x t i < v <= x (t + 1) i}.
Proof.
  facts. destruct (lt_dec i n) as [Hi|]. 2: exists 0; lia.
  set (m := Z.abs (v - x 0 i) + 1). pose proof no_machine_rests.
  destruct (crossing (fun t => x t i) v (0 + - m * P) (Z.to_nat (2 * m * P))) as [t ?]; eauto.
  replace (0 + - m * P + Z.to_nat (2 * m * P)) with (0 + m * P) by nia.
  rewrite !(periods (fun t => x t i) P shift) by auto. nia.
Qed.

Lemma moves_by t i : (i < n)%nat -> x t i < x (t + 1) i -> window_rule a n l M (x t) i (x (t + 1) i).
Proof. facts. intros Hi ?. destruct (step_each (St t) i Hi); auto. lia. Qed.

Lemma alone t i j : d = Central -> (i < n)%nat -> (j < n)%nat -> i <> j ->
  x t i < x (t + 1) i -> x (t + 1) j = x t j.
Proof.
  facts. intros D Hi Hj. destruct (St t) as (p & _ & U & H). generalize (U D i j Hi Hj) (H i Hi) (H j Hj).
  clear. destruct (p i), (p j); intros; auto; [exfalso; auto|lia].
Qed.

(* The window: the total of the gaps is at most M + l. *)
Lemma window_top t : x t O - x t last <= M + l.
Proof.
  facts. destruct (passes O (x t O)) as [u H]. destruct (moves_by u O) as (_ & ? & _); try lia.
  generalize (earlier O u t) (rises last u t). lia.
Qed.

Lemma release t : x (t + 1) last - x t last <= l.
Proof.
  facts. generalize (Low (t + 1)) (window_top t). destruct (step_each (St t) O) as [|(_ & ? & _)]; lia.
Qed.

Lemma gap_by_jump i b : (S i < n)%nat -> (forall t, x (t + 1) (S i) - x t (S i) <= b) ->
  forall t, x t i - x t (S i) <= b + keep a.
Proof.
  intros Hi J t. destruct (passes (S i) (x t (S i) + 1)) as [u H].
  destruct (moves_by u (S i)) as (_ & ?); try lia.
  generalize (earlier (S i) t (u + 1)) (rises i t u) (J u). lia.
Qed.

(* The box: each gap is at most what a machine can keep above the bound on the next one. *)
Lemma in_box i : (S i < n)%nat -> forall t, x t i - x t (S i) <= box a n l (S i).
Proof.
  facts. intro Hi. assert (exists j, (i + 2 + j = n)%nat) as [j E] by (exists (n - 2 - i)%nat; lia).
  revert i Hi E. induction j; intros i Hi E.
  - replace (box a n l (S i)) with (l + keep a) by (unfold box, keep; case a; lia).
    apply gap_by_jump; auto. replace (S i) with last by lia. apply release.
  - replace (box a n l (S i)) with (box a n l (S (S i)) + keep a) by (unfold box; lia).
    apply gap_by_jump; auto. intro t. generalize (IHj (S i) ltac:(lia) ltac:(lia) (t + 1)) (Or t (S i)).
    destruct (step_each (St t) (S (S i))) as [|[]]; lia.
Qed.

Lemma climbing_window : window_cycle a d n l M x.
Proof.
  facts. split; auto. split. split; auto using window_top.
  split. intros t i Hi. generalize (Or t i Hi) (in_box i Hi t). lia. eauto.
Qed.

(* Just after a move of machine 1 its gap is 0, or 1 if machine 0 moved with it. *)
Lemma alg2_floor : a = Alg2 -> M <= (n - 2) * l + match d with Central => 0 | Distributed => 1 end.
Proof.
  facts. intro A. destruct (passes 1%nat 0) as [t H]. destruct (moves_by t 1%nat) as (_ & G); try lia.
  assert (forall i, (S i < n)%nat -> x (t + 1) 1%nat - x (t + 1) (S i) <= i * l) as B.
  { induction i; intro Hi. lia. generalize (in_box (S i) Hi (t + 1)). unfold box. rewrite A. cbn [keep]. lia. }
  specialize (B (n - 2)%nat). replace (S (n - 2)) with last in B by lia.
  replace (Z.of_nat (n - 2)) with (n - 2) in B by lia.
  generalize (Low (t + 1)) (alone t 1%nat O) (step_each (St t) O). revert G. unfold window_rule. rewrite A.
  cbn [keep]. case d; intros ? ? U; [specialize (U eq_refl)|clear U]; lia.
Qed.
End Climbing.

Lemma window_climbing a d (n : nat) l M x : 2 <= n -> window_cycle a d n l M x ->
  exists P shift, climbing a d n l M x P shift.
Proof.
  intros ? (St & W & B & P & sh & ? & Per). exists P, sh. split; auto. apply W.
  intros t i Hi. specialize (B t i Hi). lia.
Qed.

(** From cycles of the ring to cycles of a window, and back. *)
Section Cycles.
Variables (a : algorithm) (d : demon) (n : nat) (l k : Z).
Hypothesis (Hn : 2 <= n) (Hl : 1 <= l < k).
Notation "! f" := (f a d n l k Hn Hl) (at level 9, only parsing).
Notation last := (n - 1)%nat.

Lemma cycle_lift c : cycle a d n l k c -> exists W x P shift,
  0 <= W /\ climbing a d n l (W * k) x P shift /\ forall t, lifts n k (x t) (c t) /\ small n k (x t).
Proof.
  intros (H & P & HP & Per).
  destruct (antiderivative (fun t => (c (t + 1) O - c t O) mod k) (c 0 O)) as (F & F0 & FS).
  assert (forall t, 0 <= c t O < k) as V by (intro t; apply H; lia).
  assert (forall t, F t mod k = c t O) as FM.
  { assert (forall t, (F t - c t O) mod k = 0) as E.
    { intro t. rewrite (const (fun t => (F t - c t O) mod k)). now rewrite F0, Z.sub_diag, Z.mod_0_l by lia.
      intro u. rewrite FS, (Z.mod_eq (_ - c u O)) by lia.
      rewrite <- (Z_mod_plus_full _ ((c (u + 1) O - c u O) / k)). f_equal; ring. }
    intro t. specialize (E t). rewrite Z.mod_eq in E by lia. apply mod_is with ((F t - c t O) / k); auto; lia. }
  pose proof (fun t => !winding_lemma (F t) (c t) (c (t + 1)) (proj1 (H t)) (FM t) (proj2 (H t))) as Wi.
  cbv zeta in Wi. set (w := fun t => total n k (c t) / k).
  assert (forall t, w t * k <= total n k (c t) < w t * k + k) as R by (intro; apply (!total_range)).
  assert (forall t u, t <= u -> - w t <= - w u) as Mo.
  { apply (mono (fun t => - w t)). intro t. destruct (Wi t) as (_ & _ & G & _). fold (w t) in G.
    assert (w (t + 1) * k < w t * k + k) as B by (generalize (R t) (R (t + 1)); lia). clear - B Hl. nia. }
  assert (forall t i, (i < n)%nat -> depth k (c (t + P)) i = depth k (c t) i) as DP.
  { intros. apply (!depth_same); auto. intros j ?; auto. }
  assert (forall t, w t = w 0) as Wc.
  { apply const. intro t. assert (w (t + P) = w t) by (unfold w, total; rewrite DP; lia).
    generalize (Mo t (t + 1)) (Mo (t + 1) (t + P)). lia. }
  exists (w 0), (fun t => lift k (F t) (c t)), P, (F (0 + P) - F 0).
  split. apply Z.div_pos. apply (!total_pos). lia.
  split. 2: intro t; destruct (!lift_ok (F t) (c t)); auto; try easy; apply H.
  split; auto.
  - intro t. destruct (Wi t) as (_ & St & _ & E). fold (w t) in St, E. rewrite Wc in St, E.
    specialize (E ltac:(rewrite <- (Wc (t + 1)); apply R)).
    replace (after k _ _ _ O) with (F (t + 1)) in E by (rewrite FS; unfold after, lift; simpl; lia).
    apply (step_map _ _ St); intros i Hi; now rewrite (E i Hi).
  - intros t i Hi. unfold lift. rewrite DP by auto.
    enough (F (t + P) - F t = F (0 + P) - F 0) by lia. apply (const (fun t => F (t + P) - F t)).
    intro u. replace (u + 1 + P) with (u + P + 1) by ring. rewrite !FS.
    replace (u + P + 1) with (u + 1 + P) by ring. rewrite !Per; lia.
  - intro t. generalize (R t). rewrite Wc. unfold lift, total. simpl (depth _ _ O). lia.
  - intro t. apply (!lift_ok); auto. apply H.
Qed.

Lemma illegal_cycle c : cycle a d n l k c -> ~ legal n l k (c 0) -> exists W x,
  1 <= W /\ window_cycle a d n l (W * k) x /\ forall t, lifts n k (x t) (c t) /\ small n k (x t).
Proof.
  intros Cy N. destruct (cycle_lift c Cy) as (W & x & P & sh & ? & C & L). exists W, x.
  split. 2: split; eauto using climbing_window.
  rewrite (!legal_total) in N by apply Cy.
  unfold total in N. rewrite (!depth_eq (x 0)) in N; try apply L; try apply C; try lia.
  generalize (window_top C 0). assert (W = 0 \/ 1 <= W) as [->|] by lia; lia.
Qed.

(* A state as a number below k^m. *)
Fixpoint code (s : state) (m : nat) := match m with O => 0 | S j => code s j * k + s j end.

(* Any k^n steps contain a cycle. *)
Lemma loop r : (forall t, valid n k (r t)) -> (forall t : nat, t < k ^ n -> step a d n l k (r t) (r (S t))) ->
  exists c, cycle a d n l k c /\ forall z, exists t : nat, c z = r t /\ same n (c (z + 1)) (r (S t)) /\ t < k ^ n.
Proof.
  intros V R.
  assert (forall t m, (m <= n)%nat -> 0 <= code (r t) m < k ^ m) as B.
  { induction m; intro. simpl; lia. rewrite Nat2Z.inj_succ, Z.pow_succ_r by lia. cbn [code].
    generalize (V t m ltac:(lia)) (IHm ltac:(lia)). clear - Hl. nia. }
  destruct (pigeonhole (Z.to_nat (k ^ n)) (fun t => code (r t) n)) as (t & u & Lt & E).
  { intros t _. generalize (B t n). lia. }
  assert (forall m, (m <= n)%nat -> code (r t) m = code (r u) m -> same m (r t) (r u)) as I.
  { induction m; intros Hm G i Hi. lia. cbn [code] in G.
    assert (code (r t) m = code (r u) m) by (generalize (V t m Hm) (V u m Hm); clear - G Hl; nia).
    destruct (Nat.eq_dec i m) as [->|]. lia. apply IHm; lia. }
  apply I in E; auto. clear I B. set (P := u - t). assert (0 < P) as HP by lia.
  set (f := fun z => (t + Z.to_nat (z mod P))%nat).
  assert (forall z, same n (r (f (z + 1))) (r (S (f z)))) as Nx.
  { intros z i Hi. unfold f. pose proof (Z.mod_pos_bound z P HP). rewrite <- Zplus_mod_idemp_l.
    destruct (Z.eq_dec (z mod P + 1) P) as [G|].
    rewrite G, Z_mod_same_full, Nat.add_0_r, E by auto. f_equal; lia.
    rewrite Z.mod_small by lia. f_equal; lia. }
  assert (forall z, f z < k ^ n) by (intro z; generalize (Z.mod_pos_bound z P HP); unfold f; lia).
  exists (fun z => r (f z)). split; eauto. split.
  - split; auto. apply (!step_same (r (f t0)) (r (S (f t0)))). easy. intros i Hi. now rewrite Nx. now apply R.
  - exists P. split; auto. intros z i _. unfold f. now rewrite <- (Z_mod_plus_full z 1), Z.mul_1_l.
Qed.

Lemma run_cycle r : run a d n l k r -> exists c, cycle a d n l k c /\
  forall z, exists t : nat, c z = r t /\ same n (c (z + 1)) (r (S t)) /\ t < k ^ n.
Proof. intro R. apply loop. now apply (!run_valid). intros; apply R. Qed.

(* From any state, legal or not. *)
Theorem every_machine_moves r : run a d n l k r -> forall i, (i < n)%nat -> exists t, r (S t) i <> r t i.
Proof.
  intros R i Hi. destruct (run_cycle r R) as (c & Cy & H).
  destruct (cycle_lift c Cy) as (W & x & P & sh & _ & C & L).
  destruct (passes C i 0) as [z Hz]. destruct (H z) as (t & E & E' & _). exists t.
  rewrite <- E, <- E', (proj1 (L z)), (proj1 (L (z + 1))) by auto. intro G.
  assert (0 < x (z + 1) i - x z i < k) as B.
  { destruct (moves_by C z i) as [? B]; try lia. destruct i; cbv zeta in B.
    generalize (cl_low _ _ _ _ _ _ _ _ C z); lia. generalize (proj2 (L z) i); lia. }
  generalize (Z.mod_small (x (z + 1) i - x z i) k). rewrite Zminus_mod, G, Z.sub_diag, Z.mod_0_l; lia.
Qed.

Lemma legal_dec s : valid n k s -> legal n l k s \/ ~ legal n l k s.
Proof. intro. rewrite (!legal_total) by auto. lia. Qed.

Lemma window_fails W x : 1 <= W -> window_cycle a d n l (W * k) x -> (forall t, small n k (x t)) ->
  fails a d n l k.
Proof.
  intros HW (St & Wi & B & _) Sm.
  assert (forall t, ordered n (x t)) as Or by (intros t i Hi; specialize (B t i Hi); lia).
  assert (forall t, valid n k (fun i => x t i mod k)) as V by (intros t i _; apply (!modk)).
  exists (fun t i => x t i mod k). repeat split; try apply V; auto.
  - intro t. replace (Z.of_nat (S t)) with (t + 1) by lia. apply (!step_drop W); auto. specialize (Wi t); lia.
  - intro t. rewrite (!legal_total) by auto. unfold total. rewrite (!depth_eq (x t)); try easy; try lia.
    specialize (Wi t). nia.
Qed.

Lemma fails_window : fails a d n l k ->
  exists W x, 1 <= W /\ window_cycle a d n l (W * k) x /\ forall t, small n k (x t).
Proof.
  intros (r & R & N). destruct (run_cycle r R) as (c & Cy & H).
  destruct (illegal_cycle c Cy) as (W & x & ? & ? & L). destruct (H 0) as (t & -> & _); auto.
  exists W, x. split; auto. split; auto. apply L.
Qed.

(* For k > l, an endless illegal run is the only possible violation. *)
Theorem stabilizes_iff : stabilizes a d n l k <-> ~ fails a d n l k.
Proof.
  split.
  - intros (_ & _ & _ & _ & Co) (r & R & N). destruct (Co r R) as [t ?]. now apply (N t).
  - intro N. split. apply (!exclusion_holds). split. apply (!closure_holds).
    split. intros r R _. now apply every_machine_moves. split. apply (!no_deadlock_holds).
    intros r R. destruct (run_cycle r R) as (c & Cy & H). destruct (legal_dec (c 0)) as [L|L]. apply Cy.
    destruct (H 0) as (t & E & _). exists t. now rewrite <- E.
    destruct N, (illegal_cycle c Cy L) as (W & x & ? & ? & G). apply (window_fails W x); auto. apply G.
Qed.
End Cycles.

Theorem window_lemma : Window_lemma.
Proof.
  intros a d n l k c Hn Hl Cy N. destruct (illegal_cycle a d n l k Hn Hl c Cy N) as (W & x & ? & (_ & Wi & B & _) & L).
  exists W. split; auto. intro t.
  assert (forall i, (i < n)%nat -> depth k (c t) i = x t O - x t i) as D.
  { intros. apply (depth_eq a d n l k Hn Hl); auto; try apply L. intros j Hj. specialize (B t j Hj). lia. }
  split. unfold total. rewrite D by lia. apply Wi.
  intros [|i] Hi. lia. generalize (D i) (D (S i)) (B t i). cbn [depth]. lia.
Qed.

Theorem window_criterion : Window_criterion.
Proof.
  intros a d n l k Hn Hl. split. now apply fails_window.
  intros (W & x & ? & ? & ?). now apply window_fails with W x.
Qed.
