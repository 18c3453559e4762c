(* Facts about whole numbers that the other files share: induction over Z, sums, periodic functions and the
   pigeonhole principle. The tactic [cases] splits a goal on its comparisons, so that [lia] can finish it. *)
Require Export ZArith List Lia Bool Statements.
Export Set Default Proof Using "All".   (* a lemma takes all the variables of its section *)

(* Split on each comparison in the goal. *)
Ltac cases := repeat match goal with
  | |- context [?a <? ?b] => destruct (Z.ltb_spec a b)
  | |- context [?a <=? ?b] => destruct (Z.leb_spec a b)
  | |- context [?a =? ?b] => destruct (Z.eqb_spec a b)
  | |- context [(?a <? ?b)%nat] => destruct (Nat.ltb_spec a b)
  | |- context [(?a <=? ?b)%nat] => destruct (Nat.leb_spec a b)
  | |- context [(?a =? ?b)%nat] => destruct (Nat.eqb_spec a b)
  end.

(* Induction upwards from a. *)
Lemma up_ind (P : Z -> Prop) a :
  P a -> (forall t, a <= t -> P t -> P (t + 1)) -> forall t, a <= t -> P t.
Proof. intros H0 H. apply Z.le_ind; auto. now intros ? ? ->. Qed.

(* Induction in both directions from 0. *)
Lemma both_ind (P : Z -> Prop) : P 0 -> (forall t, P t <-> P (t + 1)) -> forall t, P t.
Proof. intros H0 H. apply Z.bi_induction; auto. now intros ? ? ->. Qed.

Lemma mono (f : Z -> Z) : (forall t, f t <= f (t + 1)) -> forall t u, t <= u -> f t <= f u.
Proof. intros H t. apply up_ind. lia. intros u _ ?. specialize (H u). lia. Qed.

Lemma const (f : Z -> Z) : (forall t, f (t + 1) = f t) -> forall t, f t = f 0.
Proof. intro H. apply both_ind. easy. intro t. now rewrite H. Qed.

Lemma periods (f : Z -> Z) P c :
  (forall t, f (t + P) = f t + c) -> forall t m, f (t + m * P) = f t + m * c.
Proof.
  intros H t. apply both_ind. rewrite !Z.add_0_r; easy.
  intro m. replace (t + (m + 1) * P) with (t + m * P + P) by ring. rewrite H. lia.
Qed.

(* f 0 + ... + f (m - 1). *)
Fixpoint sum (f : nat -> Z) (m : nat) := match m with O => 0 | S j => sum f j + f j end.

Lemma antiderivative (f : Z -> Z) b : exists F, F 0 = b /\ forall t, F (t + 1) = F t + f t.
Proof.
  exists (fun t => b + sum (fun j => f j) (Z.to_nat t) - sum (fun j => f (-1 - j)) (Z.to_nat (- t))).
  split. simpl; lia. intro t. destruct (Z_le_dec 0 t).
  - replace (Z.to_nat (t + 1)) with (S (Z.to_nat t)) by lia.
    replace (Z.to_nat (- (t + 1))) with (Z.to_nat (- t)) by lia.
    cbn [sum]. rewrite Z2Nat.id; lia.
  - replace (Z.to_nat (t + 1)) with (Z.to_nat t) by lia.
    replace (Z.to_nat (- t)) with (S (Z.to_nat (- (t + 1)))) by lia.
    cbn [sum]. replace (-1 - Z.to_nat (- (t + 1))) with t; lia.
Qed.

(* A finite search needs no classical logic. *)
Lemma search (P : nat -> Prop) m : (forall i, P i \/ ~ P i) ->
  (exists i, (i < m)%nat /\ P i) \/ forall i, (i < m)%nat -> ~ P i.
Proof.
  intro D. induction m as [|m [(i & ? & ?)|H]]. right; lia. left; exists i; split; auto.
  destruct (D m). left; exists m; auto.
  right. intros i ?. destruct (Nat.eq_dec i m); subst; auto. apply H; lia.
Qed.

Lemma pigeonhole (m : nat) : forall f : nat -> Z, (forall t, (t <= m)%nat -> 0 <= f t < m) ->
  exists t u, (t < u <= m)%nat /\ f t = f u.
Proof.
  induction m; intros f H. specialize (H O); lia.
  destruct (search (fun t => f t = f (S m)) (S m)) as [(t & ? & ?)|N]. lia.
  - exists t, (S m). lia.
  - destruct (IHm (fun t => if f t <? f (S m) then f t else f t - 1)) as (t & u & ? & E).
    + intros t ?. generalize (H t) (H (S m)) (N t). cases; lia.
    + exists t, u. revert E. generalize (N t) (N u). cases; lia.
Qed.

(* The step in which f passes v. *)
Lemma crossing (f : Z -> Z) v a (m : nat) : f a < v <= f (a + m) -> {t | f t < v <= f (t + 1)}.
Proof.
  induction m; intro H. rewrite Z.add_0_r in H; exfalso; lia.
  destruct (Z_lt_dec (f (a + m)) v). 2: apply IHm; lia.
  exists (a + m). replace (a + m + 1) with (a + S m); lia.
Qed.

(* x mod k, from a quotient and a remainder. *)
Lemma mod_is x k q r : 0 <= r < k -> x = q * k + r -> x mod k = r.
Proof. intros. symmetry. apply Z.mod_unique with q; lia. Qed.
