(* The winding lemma, and what holds of legal states: Lemmas 1 and 3 of docs/methods/window.md.

   A state modulo k is lifted to whole numbers that fall along the ring by its gaps. The report's rules then
   become the rules of a window, which do not mention k. No step raises the winding number T / k, where T is the
   total of the gaps. A state is legal exactly when T <= l, and closure, exclusion and the absence of deadlock
   follow. *)
Require Export Arithmetic.

(** Steps, for any rules. *)
Section Steps.
Context {d : demon} {n : nat}.
Definition same (s s' : state) := forall i, (i < n)%nat -> s i = s' i.

Lemma step_each {R s s'} : step_by d n R s s' -> forall i, (i < n)%nat -> s' i = s i \/ R s i (s' i).
Proof. intros (p & _ & _ & H) i Hi. specialize (H i Hi). destruct (p i); auto. Qed.

Lemma step_map {R R' : state -> nat -> Z -> Prop} {s s'} x x' : step_by d n R s s' ->
  (forall i, (i < n)%nat -> s' i = s i -> x' i = x i) ->
  (forall i, (i < n)%nat -> R s i (s' i) -> R' x i (x' i)) -> step_by d n R' x x'.
Proof.
  intros (p & ? & ? & H) ? ?. exists p. split; [|split]; auto.
  intros i Hi. specialize (H i Hi). destruct (p i); auto.
Qed.

Lemma step_one (R : state -> nat -> Z -> Prop) s s' i : (i < n)%nat -> R s i (s' i) ->
  (forall j, (j < n)%nat -> j <> i -> s' j = s j) -> step_by d n R s s'.
Proof.
  intros. exists (fun j => (j =? i)%nat). split; [|split].
  exists i; cases; lia. intros _ ? ? _ _; cases; lia. intros; cases; subst; auto.
Qed.
End Steps.
Arguments same : clear implicits.

(** States on whole numbers. *)
Section Lift.
Variables (a : algorithm) (d : demon) (n : nat) (l k : Z).
Hypothesis (Hn : 2 <= n) (Hl : 1 <= l < k).
Notation last := (n - 1)%nat.
Notation wstep M := (step_by d n (window_rule a n l M)).

(* x is s on whole numbers; and all its gaps are below k. *)
Definition lifts (x s : state) := forall i, (i < n)%nat -> s i = x i mod k.
Definition small (x : state) := forall i, (S i < n)%nat -> x i - x (S i) < k.

Lemma modk x : 0 <= x mod k < k.
Proof. apply Z.mod_pos_bound; lia. Qed.

Lemma lifts_valid x s : lifts x s -> valid n k s.
Proof. intros H i Hi. rewrite H; auto using modk. Qed.

Lemma depth_S s i : depth k s (S i) = depth k s i + (s i - s (S i)) mod k.
Proof. simpl. unfold gap. now replace (S i - 1)%nat with i by lia. Qed.

Lemma depth_mono s i j : (i <= j)%nat -> depth k s i <= depth k s j.
Proof. induction 1. lia. rewrite depth_S. generalize (modk (s m - s (S m))). lia. Qed.

Lemma depth_le x s i j : lifts x s -> ordered n x -> (i <= j)%nat -> (j < n)%nat ->
  depth k s j - depth k s i <= x i - x j.
Proof.
  intros L O. induction 1; intro. lia.
  rewrite depth_S, !L, <- Zminus_mod by lia.
  generalize (Z.mod_le (x m - x (S m)) k) (O m). lia.
Qed.

Lemma depth_eq x s i : lifts x s -> ordered n x -> small x -> (i < n)%nat -> depth k s i = x O - x i.
Proof.
  intros L O Sm. induction i; intro. simpl; lia.
  rewrite depth_S, !L, <- Zminus_mod, Z.mod_small by (generalize (O i) (Sm i); lia). lia.
Qed.

Lemma depth_cong s i : exists q, depth k s i = s O - s i + q * k.
Proof.
  induction i as [|i [q E]]. exists 0; simpl; lia.
  rewrite depth_S, E, Z.mod_eq by lia. exists (q - (s i - s (S i)) / k). ring.
Qed.

Lemma depth_same s s' i : same n s s' -> (i < n)%nat -> depth k s i = depth k s' i.
Proof. intro E. induction i; intro. easy. rewrite !depth_S, IHi, !E by lia. easy. Qed.

(* The lift of s in which machine 0 holds b. *)
Definition lift b s : state := fun i => b - depth k s i.

Lemma lift_ok b s : valid n k s -> b mod k = s O ->
  lifts (lift b s) s /\ ordered n (lift b s) /\ small (lift b s).
Proof.
  intros V E. unfold lift. repeat split; intros i Hi.
  - destruct (depth_cong s i) as [q ->]. symmetry. apply mod_is with (b / k - q); auto.
    rewrite <- E, Z.mod_eq by lia. ring.
  - rewrite depth_S. generalize (modk (s i - s (S i))). lia.
  - rewrite depth_S. generalize (modk (s i - s (S i))). lia.
Qed.

Lemma lift_self s : valid n k s ->
  lifts (lift (s O) s) s /\ ordered n (lift (s O) s) /\ small (lift (s O) s).
Proof. intro V. apply lift_ok, Z.mod_small, V; auto; lia. Qed.

(* The report's L2 is the set in which the gaps add up to at most l. *)
Theorem legal_total s : valid n k s -> (legal n l k s <-> total n k s <= l).
Proof.
  intro V. unfold total. split.
  - assert (forall g, lifts g s -> L1 n l g -> depth k s last <= l) as H.
    { intros g L [? ?]. generalize (depth_le g s O last L H). simpl depth. lia. }
    intros [L|(j & ? & L)]; refine (H _ _ L); intros i Hi; specialize (V i Hi); symmetry.
    now apply Z.mod_small. cases; [apply mod_is with 1|apply mod_is with 0]; lia.
  - intro T. destruct (lift_self s V) as (L & Or & _). unfold lift in *.
    assert (forall i, (i < n)%nat -> s i = s O - depth k s i + if s O <? depth k s i then k else 0) as E.
    { intros i Hi. rewrite (L i Hi). generalize (V O) (depth_mono s O i) (depth_mono s i last).
      simpl (depth k s O). intros. cases; [apply mod_is with (-1)|apply mod_is with 0]; lia. }
    destruct (Z_lt_dec (s O) (depth k s last)).
    + right. assert (forall m, s O < depth k s m -> exists j, (j < m)%nat /\ depth k s j <= s O < depth k s (S j)) as H.
      { induction m; intro. generalize (V O); simpl in *; lia.
        destruct (Z_lt_dec (s O) (depth k s m)) as [G|]. destruct (IHm G) as (j & ?); exists j; lia. exists m; lia. }
      destruct (H last) as (j & ? & ?); auto. exists (S j). split. lia.
      assert (forall i, (i < n)%nat -> (if (i <? S j)%nat then s i + k else s i) = s O + k - depth k s i) as G.
      { intros i Hi. generalize (E i Hi) (depth_mono s i j) (depth_mono s (S j) i). cases; lia. }
      split. intros i Hi. rewrite !G by lia. generalize (Or i Hi); lia.
      rewrite !G by lia. simpl (depth k s O). lia.
    + left. split.
      * intros i Hi. generalize (E i) (E (S i)) (Or i Hi) (depth_mono s (S i) last). cases; lia.
      * generalize (E last). cases; lia.
Qed.

(* The literal rules are the window's rules, read modulo k. *)
Lemma bridge W x s i v : lifts x s -> ordered n x -> small x ->
  W * k <= x O - x last < W * k + k -> (i < n)%nat ->
  (In v (moves a n l k s i) <-> exists w, window_rule a n l (W * k) x i w /\ v = w mod k).
Proof.
  intros L Or Sm HW Hi. unfold moves, window_rule, keep. destruct i as [|j].
  - rewrite !L, <- Zminus_mod, (mod_is (x O - x last) k W (x O - x last - W * k)) by lia.
    assert (forall c, (x last mod k + c) mod k = (x last + W * k + c) mod k) as E.
    { intro c. rewrite Zplus_mod_idemp_l, <- (Z_mod_plus_full _ W). f_equal; ring. }
    destruct a.
    + rewrite Zplus_mod_idemp_l. cases; simpl; split.
      intros [<-|[]]. exists (x O + 1); lia. intros (w & (? & ? & ->) & ->); auto. easy. intros (w & ?); lia.
    + rewrite <- Z.add_sub_assoc, !E. split.
      * rewrite in_app_iff. cases; simpl; intros [G|G]; try easy; destruct G as [<-|[]];
          eexists; (split; [|reflexivity]); lia.
      * intros (w & G & ->).
        assert (w = x last + W * k + l \/ w = x last + W * k + (l - 1)) as [-> | ->] by lia;
          cases; simpl; auto; lia.
  - specialize (Or j Hi). specialize (Sm j Hi).
    assert ((s j - s (S j)) mod k = x j - x (S j)) as G.
    { rewrite !L, <- Zminus_mod by lia. apply Z.mod_small; lia. }
    assert (s (S j) = s j <-> x j = x (S j)) as E.
    { split; intro E. rewrite E, Z.sub_diag, Z.mod_0_l in G; lia. rewrite !L, E by lia; easy. }
    assert ((s j - 1) mod k = (x j - 1) mod k) as -> by (rewrite L, Zminus_mod_idemp_l; lia).
    rewrite G. assert (s j = x j mod k) as F by (apply L; lia). clear G. split.
    + destruct a; rewrite ?in_app_iff; cases; simpl; intro G; decompose [or] G; try easy; subst v;
        try rewrite F; eexists; (split; [|reflexivity]); lia.
    + intros (w & G & ->). assert (w = x j \/ w = x j - 1) as [-> | ->] by (destruct a; lia);
        destruct a; cases; simpl; auto; lia.
Qed.

(* The lift of s' in which each machine has risen from x by less than k. *)
Definition after (x s s' : state) : state := fun i => x i + (s' i - s i) mod k.

(* A step of the ring is a step of the window, and conversely. *)
Lemma step_lift W x s s' : lifts x s -> ordered n x -> small x ->
  W * k <= x O - x last < W * k + k -> step a d n l k s s' ->
  wstep (W * k) x (after x s s') /\ lifts (after x s s') s'.
Proof.
  intros L Or Sm HW St. unfold after.
  assert (forall i, (i < n)%nat -> s' i = s i -> x i + (s' i - s i) mod k = x i) as A.
  { intros i _ ->. rewrite Z.sub_diag, Z.mod_0_l; lia. }
  assert (forall i, (i < n)%nat -> In (s' i) (moves a n l k s i) ->
    window_rule a n l (W * k) x i (x i + (s' i - s i) mod k) /\ s' i = (x i + (s' i - s i) mod k) mod k) as B.
  { intros i Hi H. apply (bridge W x) in H as (w & R & ->); auto.
    rewrite L, <- Zminus_mod, (Z.mod_small (w - x i)), Zplus_minus; auto.
    destruct R as [? R], i; cbv zeta in R. lia. generalize (Sm i); lia. }
  split. apply (step_map _ _ St); auto. intros; now apply B.
  intros i Hi. destruct (step_each St i Hi) as [E|E]. rewrite A, E; auto. now apply B.
Qed.

Lemma step_drop W x x' : ordered n x -> small x -> W * k <= x O - x last < W * k + k ->
  wstep (W * k) x x' -> step a d n l k (fun i => x i mod k) (fun i => x' i mod k).
Proof.
  intros Or Sm HW St. apply (step_map _ _ St). now intros ? ? ->.
  intros. apply (bridge W x); eauto. easy.
Qed.

Lemma wstep_facts M x x' : wstep M x x' -> ordered n x ->
  ordered n x' /\ (forall i, (i < n)%nat -> x i <= x' i) /\ (x' O = x O \/ x' O <= x last + M + l).
Proof.
  intros St Or. pose proof (step_each St) as H. unfold window_rule in H.
  assert (forall i, (i < n)%nat -> x i <= x' i) as G by (intros i Hi; destruct (H i Hi) as [|[]]; lia).
  repeat split; auto.
  - intros i Hi. generalize (H (S i)) (G i) (Or i). lia.
  - destruct (H O) as [|(? & ? & _)]; lia.
Qed.

Lemma total_range s : total n k s / k * k <= total n k s < total n k s / k * k + k.
Proof. generalize (modk (total n k s)). rewrite Z.mod_eq; lia. Qed.

(* Lemma 1: the winding number never rises, and if it stays, nothing overflows. *)
Lemma winding_lemma b s s' : valid n k s -> b mod k = s O -> step a d n l k s s' ->
  let W := total n k s / k in let x' := after (lift b s) s s' in
  valid n k s' /\ wstep (W * k) (lift b s) x' /\
  total n k s' <= Z.max (total n k s) (W * k + l) /\
  (W * k <= total n k s' -> same n x' (lift (x' O) s')).
Proof.
  intros V E St W x'. destruct (lift_ok b s V E) as (L & Or & Sm).
  pose proof (total_range s) as R. fold W in R. unfold total in *.
  assert (lift b s O - lift b s last = depth k s last) as T by (unfold lift; simpl; lia).
  destruct (step_lift W (lift b s) s s') as [Ws L']; auto. lia. fold x' in Ws, L'. clearbody x' W.
  destruct (wstep_facts _ _ _ Ws Or) as (Or' & Up & Top). specialize (Up last).
  pose proof (depth_le x' s' O last L' Or') as D. simpl (depth k s' O) in D.
  split. eapply lifts_valid; eauto. split; auto. split. lia.
  intros G i Hi. destruct (depth_cong s' last) as [q Q].
  rewrite !L', !Z.mod_eq in Q by lia.
  assert (exists o, depth k s' last = x' O - x' last - o * k) as [o Ho].
  { exists (x' O / k - x' last / k - q). lia. }
  clear Q. assert (o = 0). { assert (0 <= o * k < k) as B by lia. clear - B Hl. nia. }
  generalize (depth_le x' s' O i L' Or') (depth_le x' s' i last L' Or').
  unfold lift. simpl (depth k s' O). subst o. lia.
Qed.

Lemma winding_self s s' : valid n k s -> step a d n l k s s' ->
  valid n k s' /\ total n k s' <= Z.max (total n k s) (total n k s / k * k + l).
Proof. intros V St. destruct (winding_lemma (s O) s s'); try easy. apply Z.mod_small, V; lia. Qed.

Lemma total_pos s : 0 <= total n k s.
Proof. apply (depth_mono s O). lia. Qed.

(** Closure, exclusion and no deadlock. *)
Theorem closure_holds : closure a d n l k.
Proof.
  intros s s' V L St. destruct (winding_self s s' V St) as [V' H].
  rewrite legal_total in * by auto. rewrite Z.div_small in H; generalize (total_pos s); lia.
Qed.

Lemma privileged_spec s i : valid n k s -> (i < n)%nat ->
  (privileged a n l k s i = true <->
   match i with O => total n k s mod k < l | S j => depth k s j < depth k s i end).
Proof.
  intros V Hi. unfold privileged, moves. destruct i as [|j].
  - unfold total. destruct (depth_cong s last) as [q ->]. rewrite Z_mod_plus_full.
    destruct a; cases; simpl; lia.
  - rewrite depth_S. assert (s (S j) = s j <-> (s j - s (S j)) mod k = 0).
    { generalize (V j) (V (S j)); intros. destruct (Z_lt_dec (s j) (s (S j))).
      rewrite (mod_is _ k (-1) (s j - s (S j) + k)); lia. rewrite Z.mod_small; lia. }
    generalize (modk (s j - s (S j))). destruct a; cases; simpl; lia.
Qed.

Theorem exclusion_holds : exclusion a n l k.
Proof.
  intros s V L. apply legal_total in L; auto.
  assert (forall m, (m < n)%nat -> length (filter (privileged a n l k s) (seq 0 (S m)))
            <= depth k s m + if total n k s <? l then 1 else 0) as H.
  { induction m; intro Hm; rewrite seq_S, filter_app, app_length; cbn [filter Nat.add];
      generalize (privileged_spec s _ V Hm); cbv beta iota.
    - rewrite Z.mod_small by (generalize (total_pos s); lia).
      destruct (privileged a n l k s O); cases; simpl; lia.
    - generalize (depth_mono s m (S m)). destruct (privileged a n l k s (S m)); cbn [length]; lia. }
  generalize (H last). replace (S last) with n by lia. fold (total n k s). cases; lia.
Qed.

Theorem no_deadlock_holds : no_deadlock a d n l k.
Proof.
  intros s V. assert (exists i, (i < n)%nat /\ privileged a n l k s i = true) as (i & Hi & P).
  { assert (forall m, (m < n)%nat -> depth k s m = 0 \/ exists i, (i < n)%nat /\ privileged a n l k s i = true) as H.
    { induction m; intro. auto. destruct IHm; auto. lia. destruct (Z.eq_dec (depth k s (S m)) 0); auto.
      right. exists (S m). rewrite privileged_spec by auto. generalize (depth_mono s m (S m)). lia. }
    destruct (H last) as [E|]; auto. lia. exists O. rewrite privileged_spec by (auto; lia).
    unfold total. rewrite E, Z.mod_0_l; lia. }
  unfold privileged in P. destruct (moves a n l k s i) as [|v] eqn:E. easy.
  exists (fun j => if (j =? i)%nat then v else s j). apply step_one with i; auto.
  rewrite E, Nat.eqb_refl; simpl; auto. intros; cases; lia.
Qed.

Lemma step_same s s' r r' : same n s r -> same n s' r' -> step a d n l k s s' -> step a d n l k r r'.
Proof.
  intros E E' St. apply (step_map _ _ St); intros i Hi. now rewrite E, E'.
  unfold moves. destruct i; now rewrite E', !E by lia.
Qed.

Lemma run_valid r : run a d n l k r -> forall t, valid n k (r t).
Proof. intros [V St]. induction t; auto. now apply (winding_self (r t)). Qed.
End Lift.
