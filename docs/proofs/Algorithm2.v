(* The least k of Algorithm 2, under both demons: Theorems 4.8 and 4.11 of the report.

   Above (n - 2) l, or one more under the distributed demon, no window has a cycle, because its gaps cannot add up
   to the floor. Each k from l + 1 up to there has an explicit cycle, as in the report's Figures 2 and 3. A k <= l
   is unfair. *)
Require Export Climb.

Theorem alg2_upper d (n : nat) l k : 2 <= n -> 1 <= l < k ->
  (n - 2) * l + match d with Central => 0 | Distributed => 1 end < k -> stabilizes Alg2 d n l k.
Proof.
  intros Hn Hl Hk. apply stabilizes_iff; auto. intro F. apply fails_window in F as (W & x & ? & C & _); auto.
  apply window_climbing in C as (P & sh & C); auto. generalize (alg2_floor C eq_refl). nia.
Qed.

(* Figure 2, for every k up to (n - 2) l. *)
Lemma alg2_central (n : nat) l k : 3 <= n -> 1 <= l < k -> k <= (n - 2) * l -> fails Alg2 Central n l k.
Proof.
  intros H3 Hl Hk. assert (2 <= n) as Hn by lia.
  assert (exists y : Z -> Z, (forall q, 0 <= y (q + 1) - y q <= l) /\ forall q, y (q + (n - 2)) = y q + k) as (y & Sp & Per).
  { exists (fun q => q * k / (n - 2)). split; intro q.
    - split. apply Z.le_0_sub, Z.div_le_mono; lia.
      enough ((q + 1) * k / (n - 2) <= q * k / (n - 2) + l) by lia.
      rewrite <- Z.div_add by lia. apply Z.div_le_mono; lia.
    - rewrite <- Z.div_add by lia. f_equal; ring. }
  assert (forall p q, (p = q -> y p = y q) /\ (p = q + 1 -> 0 <= y p - y q <= l) /\
                      (p = q + (n - 2) -> y p = y q + k)) as Y by (intros; split; [|split]; intros ->; auto).
  (* In round q machine 0 holds m, and the last c machines have moved. *)
  set (X := fun q c m (i : nat) => if (i =? 0)%nat then m else y (q + (n - 1 - i) + if n - 1 - i <? c then 1 else 0)).
  assert (forall q c m, 0 <= c <= n - 1 -> m = y (q + n - 1) \/ c = n - 1 /\ y (q + n - 1) <= m <= y (q + n) ->
          in_window n l k (X q c m)) as G.
  { assert (forall p q, q <= p <= q + 1 -> 0 <= y p - y q <= l) as Near.
    { intros p q ?. assert (p = q \/ p = q + 1) as [-> | ->] by lia; auto. lia. }
    clear Y Hk. intros q c m ? Hm. pose proof (Near (q + n) (q + n - 1) ltac:(lia)). unfold X. split.
    - intros [|i] Hi; cbn [Nat.eqb].
      + set (p := q + _ + _). pose proof (Near (q + n - 1) p ltac:(unfold p; cases; lia)).
        destruct Hm as [|[]]. lia. replace p with (q + n - 1) by (unfold p; cases; lia). lia.
      + match goal with |- context [y ?p - y ?r] => pose proof (Near p r ltac:(cases; lia)) end. lia.
    - replace (n - 1)%nat with (S (n - 2)) by lia. cbn [Nat.eqb].
      replace (n - 1 - S (n - 2)) with 0 by lia. rewrite Z.add_0_r. generalize (Per (q + 1)) (Sp q).
      replace (q + 1 + (n - 2)) with (q + n - 1) by ring. cases; rewrite ?Z.add_0_r; lia. }
  apply climb_fails; auto. intro b. set (f := fun q => X q 0 (y (q + n - 1))).
  exists (f 0), (f (Z.abs b * (n - 2))). split.
  2: { unfold f, X. cbn [Nat.eqb]. replace (_ * _ + n - 1) with (0 + n - 1 + Z.abs b * (n - 2)) by ring.
       rewrite (periods y _ _ Per). nia. }
  apply reach_all; auto. nia. intros q _.
  apply reach_trans with (X q (n - 1) (y (q + n - 1))); auto.
  { apply (reach_all _ _ _ _ _ Hn Hl (fun c => X q c (y (q + n - 1)))). lia. intros c ?.
    assert (exists j : nat, S j = n - 1 - c :> Z) as [j E] by (exists (Z.to_nat (n - 2 - c)); lia).
    apply reach_one with (S j); auto. apply G; lia. 2: intros; unfold X; cases; lia.
    unfold window_rule, X, keep. cases; try lia; replace (n - 1 - S j) with c by lia; rewrite !Z.add_0_r.
    generalize (Sp (q + c)) (Y (q + n - 1) (q + c + 1)); lia.
    generalize (Sp (q + c)) (Y (q + (n - 1 - j)) (q + c + 1)); lia. }
  apply reach_trans with (X q (n - 1) (y (q + n))); auto.
  - generalize (Y (q + n) (q + n - 1)); intro. apply reach_all; auto. lia. intros m ?.
    apply reach_one with O; auto. apply G; lia. 2: intros; unfold X; cases; lia.
    right. unfold window_rule, X. cases; try lia.
    generalize (Y (q + n - 1) (q + (n - 1 - (n - 1)%nat) + 1)). lia.
  - apply stay. intros i Hi. unfold f, X. cases; try lia; f_equal; lia.
Qed.

(* Figure 3: a step of all machines, and then machine 0 counts up. *)
Lemma alg2_distributed (n : nat) l : 3 <= n -> 1 <= l -> fails Alg2 Distributed n l ((n - 2) * l + 1).
Proof.
  intros H3 H1. remember ((n - 2) * l + 1) as k. assert (2 <= n) as Hn by lia. assert (1 <= l < k) as Hl by nia.
  set (X := fun q m (i : nat) => if (i =? 0)%nat then (q - 1) * l + m else (q - i) * l).
  assert (forall q m, 1 <= m <= l -> in_window n l k (X q m)) as G.
  { intros q m ?. unfold X. split; [intros i Hi|]; cases; subst; nia. }
  apply rounds_fail with (fun q => X q l); auto. 2: unfold X; cbn [Nat.eqb]; nia.
  intro q. apply reach_trans with (X (q + 1) 1); auto.
  - apply reach_moves; try easy. apply G; lia. intros i Hi. right. unfold window_rule, X, keep.
    destruct i as [|[|i]]; cases; nia.
  - apply reach_all; auto. intros m ?. apply reach_one with O; auto. apply G; lia. 2: intros; unfold X; cases; lia.
    right. unfold window_rule, X. cases; nia.
Qed.

Theorem alg2_fails : Alg2_fails.
Proof.
  intros d n l k Hn Hl Hk. destruct (Z_le_dec k ((n - 2) * l)). now apply fails_central, alg2_central.
  destruct d. lia. replace k with ((n - 2) * l + 1) by lia. now apply alg2_distributed.
Qed.

(* For k <= l, machine 0 can move alone for ever. *)
Lemma alg2_unfair d (n : nat) l k : 2 <= n -> 1 <= k <= l -> ~ fairness Alg2 d n l k.
Proof.
  intros Hn Hk F. destruct (F (fun t i => if (i =? 0)%nat then t mod k else 0)) with (i := 1%nat) as [t H];
    try easy; try lia.
  - split. intros i _. rewrite Z.mod_0_l; cases; lia. intro t. apply step_one with O. lia. 2: intros; cases; lia.
    unfold moves. cbn [Nat.eqb]. rewrite (proj2 (Z.ltb_lt _ _)). left. rewrite Zplus_mod_idemp_l. f_equal; lia.
    eapply Z.lt_le_trans. apply Z.mod_pos_bound. all: lia.
  - left. split; [intros i _|]; rewrite Z.mod_0_l; cases; lia.
Qed.

Lemma alg2_exact d (n : nat) l k : 3 <= n -> 1 <= l -> 1 <= k ->
  (stabilizes Alg2 d n l k <-> (n - 2) * l + match d with Central => 0 | Distributed => 1 end < k).
Proof.
  intros Hn Hl Hk. split; intro H. 2: apply alg2_upper; destruct d; nia.
  apply Z.nle_gt. intro. destruct (Z_le_dec k l). apply (alg2_unfair d n l k), H; lia.
  apply stabilizes_iff in H; try lia. apply H, alg2_fails; auto; lia.
Qed.
