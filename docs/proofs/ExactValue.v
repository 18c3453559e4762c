(* A proved checker for one exact value of K.

   It replays a cycle with K - 1 states, and runs the search of patterns for all windows from K up. The cycle and
   the potential are arguments, so nothing about them is trusted: with bad ones the checker merely answers false. *)
Require Export Search Climb.

(** Every k from K on stabilizes. *)
Section Upper.
Variables (d : demon) (n : nat) (l K : Z) (coasting : bool) (weights : list Z) (charged : Z) (U : tree).

(* R(s) of the manual; and a test that a stretch meets the hypotheses of the search theorem. *)
Definition farthest (ts : list stretch) top := memo top (fold_left (fun R s =>
  let r := fold_left Z.max (map (fun t : stretch => travel (snd t s) + R (slot (snd t s))) ts) 0 in
  fun x => if x =? s then r else R x) (interval 1 top) (fun _ => 0)).
Definition ordered_fates top (R : Z -> Z) (t : stretch) := forallb (fun s => let (a, x) := snd t s in
  (0 <=? a) && (a <=? Z.max 0 (s - 1)) && (0 <=? x) && ((a =? 0) || (x =? fst t)) && (0 <=? R s) && (x + R a <=? R s) &&
  forallb (fun r => slot (snd t r) <=? Z.max 0 (a - 1)) (interval 0 (s - 1))) (interval 0 top).
Definition upper_ok :=
  let c := if coasting then l else 1 in let top := start d n c in
  let ts := listed d n l c in let R := farthest ts top in
  let v := memo top (fun s => nth (Z.to_nat (s - 1)) weights (256 * R s)) in
  let F := fun x => 256 * Z.max 0 (charged - Z.max 0 x) in
  (R 0 =? 0) && forallb (ordered_fates top R) ts && runs_out top (K + c - n) R F v U ts 200.

Theorem upper_sound : 3 <= n -> 1 <= l < K -> upper_ok = true -> forall k, K <= k -> stabilizes Alg3 d n l k.
Proof.
  intros Hn Hl Ok k Hk. apply stabilizes_iff; try lia. intro Fa. apply fails_window in Fa as (W & x & ? & C & _); try lia.
  unfold upper_ok in Ok. set (c := if coasting then l else 1) in *.
  assert (c = l \/ c = 1) as Cc by (unfold c; case coasting; auto). clearbody c.
  destruct (stretch_lemma d n l c Hn ltac:(lia) ltac:(lia) _ x (K + c - n) Cc C ltac:(nia)) as (p & Re & Far).
  destruct (list_lemma d n l c Hn ltac:(lia) ltac:(lia) p _ Re Far) as (q & Li & Far').
  set (R := farthest _ _) in Ok. clearbody R. rewrite !andb_true_iff, forallb_forall in Ok. destruct Ok as [[R0 Or] Ok].
  rewrite search_theorem with (p := q) in Ok; auto; try (intros; lia). unfold start, delta; case d; lia.
  intro i. specialize (Or _ (Li i)). unfold ordered_fates in Or. rewrite forallb_forall in Or.
  destruct (q i) as [w f]. intros s Hs. specialize (Or s ltac:(now apply in_interval)). cbn [fst snd] in Or.
  destruct (f s) as [a y]. apply andb_true_iff in Or as [A B]. rewrite forallb_forall in B. cbn [fst snd].
  repeat split; try lia. intros r ?. specialize (B r ltac:(apply in_interval; lia)). lia.
Qed.
End Upper.

(** k fails. *)
Section Replay.
Variables (d : demon) (n : nat) (l k : Z).
Definition read (xs : list Z) : state := fun i => nth i xs 0.
(* In a step, 2i stands for the first rule of machine i, and 2i + 1 for its second. *)
Definition next_state (x : state) (codes : list Z) := read (map (fun i : nat =>
  let v := match i with O => x (n - 1)%nat + k + l | S j => x j end in
  if has (2 * i) codes then v else if has (2 * i + 1) codes then v - 1 else x i) (seq 0 n)).
Definition step_ok (x y : state) (one : nat) :=
  (k <=? x O - x (n - 1)%nat) && (x O - x (n - 1)%nat <=? k + l) && forallb (fun i =>
    let v := match i with O => x (n - 1)%nat + k + l | S j => x j end in
    ((i =? 0)%nat || (x i <=? v) && (v - x i <? k)) &&
    ((y i =? x i) || (x i <? y i) && (v - 1 <=? y i) && (y i <=? v) &&
                     match d with Central => (i =? one)%nat | Distributed => true end)) (seq 0 n).
Fixpoint replay (x0 x : state) steps := match steps with
  | [] => (x0 O <? x O) && forallb (fun i => x i - x0 i =? x O - x0 O) (seq 0 n)
  | codes :: r => let y := next_state x codes in step_ok x y (Z.to_nat (hd 0 codes / 2)) && replay x0 y r
  end.

Theorem replay_sound x0 steps : 2 <= n -> 1 <= l < k -> replay x0 x0 steps = true -> fails Alg3 d n l k.
Proof.
  intros Hn Hl Ok. assert (forall x, replay x0 x steps = true -> exists shift, 0 < shift /\
    forall c, reach Alg3 d n l k (fun i => x i + c) (fun i => x0 i + shift + c)) as G.
  { clear Ok. induction steps as [|codes r IH]; intro x; cbn [replay]; intros [A B]%andb_true_iff.
    - exists (x O - x0 O). split. lia. intro c. apply stay. intros i Hi. rewrite forallb_forall in B.
      specialize (B i ltac:(apply in_seq; lia)). lia.
    - destruct (IH _ B) as (shift & ? & R). exists shift. split; auto. intro c.
      eapply reach_trans; auto. clear B R IH. revert A. generalize (next_state x codes) (Z.to_nat (hd 0 codes / 2)).
      intros y one [A B]%andb_true_iff. rewrite forallb_forall in B.
      assert (forall i, (i < n)%nat -> In i (seq 0 n)) as I by (intros; apply in_seq; lia).
      apply reach_moves; auto.
      + split. 2: lia. intros i Hi. apply I, B, andb_true_iff in Hi as [Hi _]. simpl in Hi. lia.
      + intros i [_ Hi]%I%B%andb_true_iff. revert Hi. unfold window_rule, keep.
        generalize (match d with Central => (i =? one)%nat | Distributed => true end). destruct i; intros []; lia.
      + intro D. exists one. intros i [_ Hi]%I%B%andb_true_iff ?. rewrite D in Hi. revert Hi.
        destruct (Nat.eqb_spec i one); lia. }
  destruct (G _ Ok) as (shift & ? & R). apply rounds_fail with (fun q i => x0 i + q * shift); auto. 2: nia.
  intro q. eapply reach_trans; auto. apply stay. intros i _. lia.
Qed.
End Replay.

Theorem exact_value d (n : nat) l K coasting weights charged U first steps :
  (3 <=? n) && (1 <=? l) && (l <? K - 1) && replay d n l (K - 1) (read first) (read first) steps &&
  upper_ok d n l K coasting weights charged U = true -> stable_from d n l K.
Proof.
  intros [[A B]%andb_true_iff C]%andb_true_iff. split. apply replay_sound in B; auto; lia.
  apply (upper_sound _ _ _ _ _ _ _ _) with (3 := C); lia.
Qed.
