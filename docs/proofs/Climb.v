(* How to show that a k fails.

   It is enough to climb as far as one likes by steps that stay in the window at k. The ring has only k^n states,
   so a long climb repeats one of them, and closes an illegal cycle. No proof has to name that cycle or its
   period. *)
Require Export Window.

(* A run of the central demon is one of the distributed demon too. *)
Lemma fails_central a d n l k : fails a Central n l k -> fails a d n l k.
Proof.
  intros (r & [V St] & N). exists r. split; auto. split; auto.
  intro t. destruct (St t) as (p & ? & ? & ?). exists p. auto.
Qed.

Section Reach.
Variables (a : algorithm) (d : demon) (n : nat) (l k : Z).
Notation last := (n - 1)%nat.
Notation rule := (window_rule a n l k).

(* x is in the window at k; and steps within that window lead from one state to another. *)
Definition in_window (x : state) :=
  (forall i, (S i < n)%nat -> 0 <= x i - x (S i) < k) /\ k <= x O - x last <= k + l.
Inductive reach : state -> state -> Prop :=
| stay x y : same n x y -> reach x y
| go x y z : in_window x -> step_by d n rule x y -> reach y z -> reach x z.

Hypothesis (Hn : 2 <= n) (Hl : 1 <= l < k).
Notation "! f" := (f a d n l k Hn Hl) (at level 9, only parsing).

Lemma same_left x y z : same n x y -> in_window y -> step_by d n rule y z -> in_window x /\ step_by d n rule x z.
Proof.
  intros E [G ?] St. split. split; intros; rewrite !E by lia; auto.
  apply (step_map _ _ St); intros i Hi. now rewrite E. unfold window_rule. destruct i; now rewrite !E by lia.
Qed.

Lemma reach_trans x y z : reach x y -> reach y z -> reach x z.
Proof.
  induction 1 as [x y E|]; intro R. 2: eapply go; eauto. destruct R as [y z E'|y w z G St R].
  apply stay. intros i Hi. rewrite E; auto. destruct (same_left x y w); auto. eapply go; eauto.
Qed.

Lemma reach_moves x y : in_window x -> (forall i, (i < n)%nat -> y i = x i \/ rule x i (y i)) ->
  (d = Central -> exists j, forall i, (i < n)%nat -> i <> j -> y i = x i) -> reach x y.
Proof.
  intros G H U. destruct (search (fun i => y i <> x i) n) as [(j & ? & ?)|N]. lia.
  - apply go with y; auto. 2: now apply stay. exists (fun i => negb (y i =? x i)). split; [|split].
    + exists j. cases; lia.
    + intros D i i' Hi Hi'. destruct (U D) as [m Hm]. generalize (Hm i) (Hm i'). cases; lia.
    + intros i Hi. cases; simpl; auto. now destruct (H i Hi).
  - apply stay. intros i Hi. generalize (N i Hi). lia.
Qed.

Lemma reach_one x y j : in_window x -> y j = x j \/ rule x j (y j) ->
  (forall i, (i < n)%nat -> i <> j -> y i = x i) -> reach x y.
Proof. intros. apply reach_moves; eauto. intros i ?. destruct (Nat.eq_dec i j); subst; auto. Qed.

Lemma reach_all (f : Z -> state) s t : s <= t ->
  (forall q, s <= q < t -> reach (f q) (f (q + 1))) -> reach (f s) (f t).
Proof.
  intros Le H. enough (forall q, s <= q -> q <= t -> reach (f s) (f q)) by (apply H0; lia).
  apply (up_ind (fun q => q <= t -> reach (f s) (f q))). intro. now apply stay.
  intros q ? IH ?. apply reach_trans with (f q). apply IH; lia. apply H; lia.
Qed.

Lemma reach_path x y : reach x y -> exists (m : nat) r, r O = x /\ y O - x O <= m * l /\
  forall t, (t < m)%nat -> in_window (r t) /\ step_by d n rule (r t) (r (S t)).
Proof.
  induction 1 as [x y E|x y z G St _ (m & r & <- & ? & IH)].
  - exists O, (fun _ => x). split; auto. split. rewrite E; lia. lia.
  - exists (S m), (fun t => match t with O => x | S u => r u end). split; auto. split.
    destruct G as [_ ?], (step_each St O) as [|(_ & ? & _)]; lia.
    intros [|t] ?; auto. apply IH; lia.
Qed.

(* A long enough climb through the window at k contains an illegal cycle. *)
Theorem climb_fails : (forall b, exists x y, reach x y /\ b <= y O - x O) -> fails a d n l k.
Proof.
  intro H. destruct (H (k ^ n * l)) as (x & y & R & ?). apply reach_path in R as (m & r & _ & ? & R).
  assert (k ^ n <= m) by nia.
  assert (forall t, valid n k (fun i => r t i mod k)) as V by (intros t i _; apply (!modk)).
  assert (forall w, in_window w -> ordered n w /\ small n k w) as G.
  { intros w [G _]. split; intros i Hi; specialize (G i Hi); lia. }
  destruct (!loop _ V) as (c & Cy & E).
  { intros t ?. destruct (R t) as [Gt ?]. lia. apply (!step_drop 1); rewrite ?Z.mul_1_l; try now apply G.
    destruct Gt; lia. easy. }
  destruct (!illegal_cycle c Cy) as (W & w & ? & ? & L). 2: apply (!window_fails W w); auto; apply L.
  destruct (E 0) as (t & -> & _ & ?). destruct (R t) as [Gt _]. lia.
  rewrite (!legal_total) by auto. unfold total. rewrite (!depth_eq (r t)); try now apply G.
  destruct Gt; lia. easy. lia.
Qed.

(* So it is enough to give a round that can be repeated, in which machine 0 rises. *)
Lemma rounds_fail (f : Z -> state) : (forall q, reach (f q) (f (q + 1))) ->
  (forall q, 0 <= q -> q <= f q O - f 0 O) -> fails a d n l k.
Proof.
  intros R H. apply climb_fails. intro b. exists (f 0), (f (Z.abs b)). split.
  apply reach_all; auto; lia. generalize (H (Z.abs b)). lia.
Qed.
End Reach.
