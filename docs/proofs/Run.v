(* The run lemma of docs/methods/bounds.md: a pattern gives an endless illegal run of Algorithm 3.

   Each level holds one cluster of the pattern, and has that cluster's value. In any such state something can
   happen: machine 0 catches up, or a level advances to its next cluster, or under the distributed demon all
   advance at once. Each of these raises a sum that the value of machine 0 bounds, so the ring climbs without end. *)
Require Export Ceiling Climb.

Lemma down_ind (P : nat -> Prop) m : P m -> (forall j, (j < m)%nat -> P (S j) -> P j) ->
  forall j, (j <= m)%nat -> P j.
Proof.
  intros H0 H j Hj. replace j with (m - (m - j))%nat by lia. induction (m - j)%nat as [|i IH].
  now rewrite Nat.sub_0_r. destruct (le_dec m i). now replace (m - S i)%nat with (m - i)%nat by lia.
  apply H. lia. now replace (S (m - S i)) with (m - i)%nat by lia.
Qed.

Section Run.
Variables (d : demon) (n : nat) (l k : Z) (pt : nat -> Z -> bool) (drift : Z).
Notation J := (n - 2)%nat.
Hypothesis (H3 : 3 <= n) (Hn : 2 <= n) (H1 : 1 <= l) (Hl : 1 <= l < k) (Pat : pattern n l pt).
Hypothesis (Hd : drift <= n - 1) (Span : spans pt J drift).
Hypothesis C1 : forall x y, pt O x = true -> hop (pt O) x y -> drift + (x - y) < k.
Hypothesis C2 : forall p e, probe d n pt p e -> k <= drift + (p - e).
Hypothesis C3 : forall p q e, pt J p = true -> hop (pt J) p q -> probe d n pt q e ->
  exists z, pt O z = true /\ 0 <= z - (p + drift - k - l) <= 1 /\ e <= z.
Notation "! f" := (f n l pt H3 H1 Pat) (at level 9, only parsing).
Notation pv := (prev n l pt).
Notation reach := (reach Alg3 d n l k).

Lemma pv_pt j x : (j <= J)%nat -> pt j (pv j x) = true.
Proof. intro. now apply (!prev_hop). Qed.
Lemma pv_lt j x : (j <= J)%nat -> pv j x < x.
Proof. intro. now apply (!prev_hop). Qed.
Lemma pv_ge i j x z : (i <= j <= J)%nat -> pt j z = true -> z < x -> z <= pv i x.
Proof. intros ? Hz. apply (hop_ge (pt i)). apply (!prev_hop); lia. apply (!pt_down _ j); auto; lia. Qed.
Lemma pv_le i j x y : (i <= j <= J)%nat -> pv i x < y -> pv j x <= pv i y /\ pv j x <= pv j y.
Proof.
  intros ? ?. pose proof (pv_pt j x ltac:(lia)) as E.
  generalize (pv_ge i j x _ H E) (pv_lt j x) (pv_ge i j y _ H E) (pv_ge j j y _ ltac:(lia) E). lia.
Qed.
Lemma pv_mono j x y : (j <= J)%nat -> x <= y -> pv j x <= pv j y.
Proof. intros. generalize (pv_le j j x y) (pv_lt j x). lia. Qed.
Lemma pv_span j w x : (j <= J)%nat -> spans pt j w -> pv O x - pv j x <= w.
Proof.
  intros Hj S. apply S; try apply pv_pt; try lia. intros z ?. apply (!prev_hop j x Hj).
  generalize (pv_lt O x). lia.
Qed.
Lemma drift_pos : 0 <= drift.
Proof. generalize (pv_span J _ 0 (le_n _) Span) (pv_le O J 0 0) (pv_lt O 0). lia. Qed.
Lemma space j x : pt j x = true -> drift + (x - pv O x) < k.
Proof. intro. apply C1. apply (!pt_down _ j); auto; lia. apply (!prev_hop); lia. Qed.

Lemma next j x : (j <= J)%nat -> pt j x = true -> exists y, pt j y = true /\ pv j y = x.
Proof.
  intros Hj Hx. destruct (crossing (pv j) (x + 1) x (Z.to_nat (l + j + 1))) as [y H].
  { split. generalize (pv_lt j x); lia. eapply Z.le_trans. 2: now apply (!prev_near). lia. }
  rewrite (!prev_next) in H by auto. exists y. destruct (pt j y). 2: lia.
  generalize (pv_ge j j y x ltac:(lia) Hx). lia.
Qed.

(* The value of the cluster of level j that lies just below y. *)
Fixpoint value' (i : nat) y :=
  match i with O => pv J y + Z.min drift J | S h => Z.min (pv (J - i) y + (J - i)%nat) (value' h y) end.
Definition value j := value' (J - j).

Lemma value_top y : value J y = pv J y + Z.min drift J.
Proof. unfold value. now rewrite Nat.sub_diag. Qed.
Lemma value_low j y : (j < J)%nat -> value j y = Z.min (pv j y + j) (value (S j) y).
Proof.
  intro. unfold value. replace (J - j)%nat with (S (J - S j)) by lia. cbn [value'].
  now replace (J - S (J - S j))%nat with j by lia.
Qed.
Lemma value_near y : forall j, (j <= J)%nat -> pv O y <= value j y <= pv j y + Z.min drift j.
Proof.
  assert (forall j, (j <= J)%nat -> pv O y - pv j y <= j) as S by (intros; apply pv_span; auto; now apply Pat).
  apply down_ind. rewrite value_top. generalize (S J) (pv_span J _ y (le_n _) Span). lia.
  intros j Hj. rewrite (value_low j) by auto. generalize (S j) (pv_le j (Datatypes.S j) y y) (pv_lt j y). lia.
Qed.
Lemma value_mono x y : forall j, (j <= J)%nat -> pv j x < y -> value j x <= value j y.
Proof.
  apply (down_ind (fun j => pv j x < y -> value j x <= value j y)).
  rewrite !value_top. generalize (pv_le J J x y). lia.
  intros j Hj. rewrite !(value_low j) by auto.
  generalize (pv_le j j x y) (pv_le j (S j) x y) (pv_lt j y). lia.
Qed.
Lemma value_0 y : value O y = pv O y.
Proof. generalize (value_near y O). lia. Qed.

(* Machine 0 holds m, and the next cluster of level j begins at y j. *)
Definition ring (y : nat -> Z) m : state :=
  fun i => match i with O => m | S h => value (J - h) (y (J - h)%nat) end.
(* The order of the clusters, which every advance keeps. *)
Definition weak (y : nat -> Z) m :=
  (forall j, (j <= J)%nat -> pt j (y j) = true) /\
  (forall j, (j < J)%nat -> pv (S j) (y (S j)) <= y j <= y (S j)) /\
  pv J (y J) + drift <= m <= y J + drift /\ m <= pv O (y O) + k + l.
(* This holds from the first advance of level 0 on. *)
Definition strong (y : nat -> Z) m := let x := pv O (y O) in
  x + k <= m /\ (m < y J + drift -> x + k + l <= y J + drift + 1) /\
  forall p, pt J p = true -> y J < p -> x + k + l <= p + drift + 1.

Lemma ring_last y m : ring y m (n - 1)%nat = pv O (y O).
Proof. replace (n - 1)%nat with (S J) by lia. cbn [ring]. now rewrite Nat.sub_diag, value_0. Qed.

Lemma ring_in_window y m : weak y m -> strong y m -> in_window n l k (ring y m).
Proof.
  intros (Pt & Ch & ? & ?) [? _]. split. 2: rewrite ring_last; cbn [ring]; lia.
  intros [|i] Hi; cbn [ring].
  - rewrite Nat.sub_0_r. generalize (value_near (y J) J) (space _ _ (Pt J (le_n _))). lia.
  - replace (J - i)%nat with (S (J - S i)) by lia. assert (J - S i < J)%nat as Hj by lia.
    revert Hj. generalize (J - S i)%nat. clear i Hi. intros j Hj.
    generalize (Ch j Hj) (value_near (y j) j) (value_near (y (S j)) (S j)) (space _ _ (Pt j ltac:(lia)))
      (value_low j (y j) Hj) (value_mono (y j) (y (S j)) (S j)) (pv_lt (S j) (y j)). lia.
Qed.

(* Level j may advance, after which its next cluster begins at w. *)
Definition advances (y : nat -> Z) m j w := pt j w = true /\ pv j w = y j /\
  ((j < J)%nat -> y j < y (S j)) /\ (j = J -> m = y J + drift).

Lemma advance_le y m j w : weak y m -> (j < J)%nat -> advances y m j w -> y j < w <= y (S j).
Proof.
  intros (Pt & _) Hj (? & ? & ? & _).
  generalize (pv_lt j w) (pv_ge j (S j) w _ ltac:(lia) (Pt (S j) Hj)). lia.
Qed.

Lemma ring_reach y m y' m' : weak y m -> strong y m ->
  (forall j, (j <= J)%nat -> y' j = y j \/ advances y m j (y' j)) ->
  m' = m \/ m <= m' /\ 0 <= pv O (y O) + k + l - m' <= 1 ->
  (d = Central -> (forall j, y' j = y j) \/ m' = m /\ exists j, forall i, i <> j -> y' i = y i) ->
  reach (ring y m) (ring y' m').
Proof.
  intros W St A Hm U. apply reach_moves; auto using ring_in_window.
  - intros [|i] Hi; unfold window_rule. rewrite ring_last. cbn [ring]. lia.
    cbn [ring keep]. destruct (A (J - i)%nat) as [-> |G]; auto. lia.
    pose proof G as (_ & E & _ & T).
    generalize (value_mono (y (J - i)%nat) (y' (J - i)%nat) (J - i)) (pv_lt (J - i) (y (J - i)%nat))
      (pv_lt (J - i) (y' (J - i)%nat)). destruct i; cbn [ring].
    + rewrite Nat.sub_0_r in *. generalize (value_top (y' J)). lia.
    + replace (J - i)%nat with (S (J - S i)) by lia. assert (J - S i < J)%nat as Hj by lia.
      revert Hj G. generalize (J - S i)%nat. clear i Hi E T. intros j Hj G.
      pose proof (advance_le _ _ _ _ W Hj G). destruct W as (_ & Ch & _). specialize (Ch j Hj).
      assert (value (S j) (y' j) = value (S j) (y (S j))) as <-.
      { generalize (value_mono (y' j) (y (S j)) (S j)) (value_mono (y (S j)) (y' j) (S j)) (pv_lt (S j) (y' j)). lia. }
      generalize (value_low j (y' j) Hj) (value_near (y' j) (S j)) (pv_le j (S j) (y' j) (y' j)). lia.
  - intro D. destruct (U D) as [E|(-> & j & E)].
    exists O. intros [|i] _ ?; cbn [ring]. easy. now rewrite E.
    exists (S (J - j)). intros [|i] ? ?; cbn [ring]. easy. rewrite E; lia.
Qed.

(* Where the hops to the heights j - 1, ..., 0 lead from x; and where the probe from p stops. *)
Fixpoint land (j : nat) x := match j with O => x | S i => land i (pv i x) end.
Definition ends p := match d with Central => land J p | Distributed => pv O (land J p) end.

Lemma land_hops j : (j <= J)%nat -> forall x, hops pt j x (land j x).
Proof. induction j; intros ? x. easy. exists (pv j x). split. apply (!prev_hop); lia. apply IHj; lia. Qed.
Lemma ends_probe p : pt J p = true -> probe d n pt p (ends p).
Proof.
  split; auto. unfold ends. case d. now apply land_hops.
  eexists. split. now apply land_hops. apply (!prev_hop); lia.
Qed.
Lemma land_le j : (j <= J)%nat -> forall x y, x <= y -> land j x <= land j y.
Proof. induction j; intros ? x y ?. easy. apply IHj, pv_mono; lia. Qed.
Lemma land_lt j : (j <= J)%nat -> forall x y, pt j x = true -> x < y -> land j x < land j y.
Proof.
  induction j; intros ? x y Hx ?. easy. apply IHj. lia. apply pv_pt; lia.
  generalize (pv_lt j x) (pv_ge j (S j) y x ltac:(lia) Hx). lia.
Qed.

Lemma support p : pt J p = true ->
  exists z, pt O z = true /\ 0 <= z - (p + drift - k - l) <= 1 /\ ends (pv J p) <= z.
Proof. intro. apply C3 with (pv J p); auto. now apply (!prev_hop). now apply ends_probe, pv_pt. Qed.

(* The last machine may go to w if machine 0 is short of the offer, or if w is not past the stop. *)
Lemma strong_now y m w : pt J (y J) = true -> pt O w = true -> pv O (y O) = w ->
  m = pv O w + k + l /\ m < y J + drift \/ m = y J + drift /\ w <= ends (y J) -> strong y m.
Proof.
  intros T Hw E H. unfold strong. rewrite E. destruct H as [H|H].
  - destruct (support _ T) as (z & Hz & ? & _).
    generalize (pv_ge O O w z ltac:(lia) Hz) (!prev_near O w). repeat split; intros; lia.
  - generalize (C2 _ _ (ends_probe _ T)). repeat split; try lia. intros p Tp ?.
    destruct (support _ Tp) as (z & _ & ? & ?). enough (ends (y J) <= ends (pv J p)) by lia.
    assert (land J (y J) <= land J (pv J p)) by (apply land_le, (pv_ge J J); auto).
    unfold ends. case d; auto. apply pv_mono; auto; lia.
Qed.

(* The sum that every step raises. *)
Definition size (y : nat -> Z) m := sum y (S J) + m.
Definition better y m y' m' := weak y' m' /\ size y m < size y' m' /\
  (strong y m -> reach (ring y m) (ring y' m')) /\ (strong y m \/ y' O <> y O -> strong y' m').

Lemma sum_lt f g j m : (j < m)%nat -> f j < g j -> (forall i, (i < m)%nat -> f i <= g i) -> sum f m < sum g m.
Proof.
  intros Hj ? Le. enough (forall h, (h <= m)%nat -> sum f h + (if (j <? h)%nat then 1 else 0) <= sum g h) as G.
  generalize (G m); cases; lia. induction h; intro. simpl; lia. cbn [sum].
  generalize (IHh ltac:(lia)) (Le h). destruct (Nat.eq_dec j h) as [<-|]; cases; lia.
Qed.

Definition set (y : nat -> Z) j w i := if (i =? j)%nat then w else y i.

Lemma advance_one y m j w : weak y m -> (j <= J)%nat -> advances y m j w ->
  (forall i, j = S i -> y i = y j) ->
  (strong y m \/ j = O -> strong (set y j w) m) -> better y m (set y j w) m.
Proof.
  intros W Hj A Eq St. pose proof (advance_le y m j w W) as Le. pose proof A as (Pw & E & _ & T).
  pose proof (pv_lt j w Hj). pose proof W as (Pt & Ch & Hm & Hx). split; [|split; [|split]].
  - unfold set. split; [|split; [|split]].
    + intros i Hi. cases; subst; auto.
    + intros i Hi. generalize (Ch i Hi) (Eq i). cases; try subst j; try lia. generalize (Le Hi A). lia.
    + cases; try subst j; lia.
    + cases; try subst j; try lia. generalize (pv_lt O (y O)). lia.
  - apply Z.add_lt_mono_r, (sum_lt _ _ j); unfold set; intros; cases; subst; lia.
  - intro. apply ring_reach; auto. intros i ?. unfold set. cases; subst; auto.
    right. split; auto. exists j. intros. unfold set. cases; lia.
  - intros [|G]; apply St; auto. revert G. unfold set. cases; lia.
Qed.

Lemma rising y m : weak y m -> (forall j, (j < J)%nat -> y j < y (S j)) ->
  y O < land J (y J) \/ y O = land J (y J) /\ forall j, (j < J)%nat -> pv j (y (S j)) = y j.
Proof.
  intros (Pt & _) R. enough (forall h, (h <= J)%nat -> y O < land h (y h) \/
    y O = land h (y h) /\ forall j, (j < h)%nat -> pv j (y (S j)) = y j) by auto.
  induction h; intro Hh. right; split; easy. cbn [land]. specialize (IHh ltac:(lia)).
  pose proof (pv_ge h h (y (S h)) _ ltac:(lia) (Pt h ltac:(lia)) (R h Hh)).
  destruct (Z.eq_dec (pv h (y (S h))) (y h)) as [E|].
  - rewrite E. destruct IHh as [|[? G]]; auto. right. split; auto. intros j ?.
    destruct (Nat.eq_dec j h) as [->|]; auto. apply G; lia.
  - left. generalize (land_lt h ltac:(lia) (y h) (pv h (y (S h))) (Pt h ltac:(lia))). lia.
Qed.

(* The distributed demon's step of all machines. *)
Lemma full_step y m : weak y m -> m = y J + drift -> d = Distributed -> y O = land J (y J) ->
  (forall j, (j < J)%nat -> pv j (y (S j)) = y j) -> exists y' m', better y m y' m'.
Proof.
  intros W Hm D E0 E. pose proof W as (Pt & _ & _ & Hx).
  destruct (next J (y J)) as (p & Tp & Ep); auto. pose proof (pv_lt J p (le_n _)) as Lp.
  set (y' := fun j => if (j <? J)%nat then y (S j) else p).
  set (m' := Z.min (pv O (y O) + k + l) (p + drift)).
  assert (y' J = p) as EJ by (unfold y'; cases; lia).
  assert (forall j, (j <= J)%nat -> advances y m j (y' j)) as A.
  { intros j Hj. unfold advances, y'. cases.
    split. apply (!pt_down _ (S j)); auto. generalize (E j) (pv_lt j (y (S j))). lia.
    replace j with J by lia. split; auto. lia. }
  assert (forall j, (j <= J)%nat -> pv j (y' j) = y j) as E' by apply A.
  exists y', m'. split; [|split; [|split]].
  - split. apply A. split.
    + intros j Hj. generalize (E' (S j) Hj) (pv_lt (S j) (y' (S j)) Hj).
      replace (y' j) with (y (S j)) by (unfold y'; cases; lia). lia.
    + rewrite EJ, E' by lia. generalize (pv_lt O (y O)). lia.
  - apply Z.add_lt_le_mono. 2: lia. apply (sum_lt _ _ J); try lia.
    intros i ?. generalize (E' i) (pv_lt i (y' i)). lia.
  - intro St. apply ring_reach; auto. 2: congruence. destruct St as (_ & _ & G). specialize (G p Tp). lia.
  - intros _. apply strong_now with (y O); rewrite ?EJ; auto. apply Pt; lia. apply E'; lia.
    enough (y O <= ends p) by lia. unfold ends. rewrite D. apply (pv_ge O O). lia. apply Pt; lia.
    rewrite E0. apply land_lt; auto. lia.
Qed.

(* There is always a next step. *)
Lemma progress y m : weak y m -> exists y' m', better y m y' m'.
Proof.
  intro W. pose proof W as (Pt & Ch & Hm & Hx). pose proof (Pt J (le_n _)) as T.
  destruct (Z_lt_dec m (Z.min (pv O (y O) + k + l) (y J + drift))) as [Lt|Full].
  { (* Machine 0 catches up. *)
    exists y, (Z.min (pv O (y O) + k + l) (y J + drift)). split; [|split; [|split]].
    - split; auto. split; auto. lia.
    - unfold size; lia.
    - intro St. apply ring_reach; auto. destruct St as (_ & ? & _). lia.
    - intros [(? & ? & ?)|]; try easy. repeat split; auto; lia. }
  destruct (search (fun j => y j = y (S j) /\ ((S j < J)%nat -> y (S j) < y (S (S j))) /\
                             (S j = J -> m = y J + drift)) J) as [(j & Hj & E & ? & ?)|No]. lia.
  { (* A level above 0 advances. *)
    destruct (next (S j) (y (S j))) as (w & Pw & Ew); auto. exists (set y (S j) w), m.
    apply advance_one; try easy. now intros i [= <-]. intros [(? & ? & G)|]; try easy.
    unfold strong, set. change (O =? S j)%nat with false. cbv iota zeta. cases; auto.
    rewrite <- e in *. pose proof (pv_lt J w (le_n _)). repeat split; auto. intro; apply G; auto; lia.
    intros; apply G; auto; lia. }
  assert (forall j, (j <= J)%nat -> (j < J)%nat -> y j = y (S j) -> y j = y J /\ m <> y J + drift) as Rep.
  { apply (down_ind (fun j => (j < J)%nat -> y j = y (S j) -> y j = y J /\ m <> y J + drift)). lia.
    intros j Hj. generalize (No j Hj) (Ch (S j)). destruct (Nat.eq_dec (S j) J) as [<-|]; lia. }
  assert (y O < y 1%nat) as R0.
  { generalize (Rep O) (Ch O) (space _ _ (Pt O ltac:(lia))). lia. }
  assert (m = pv O (y O) + k + l /\ m < y J + drift \/ m = y J + drift /\ y O <= ends (y J) ->
          exists y' m', better y m y' m') as Adv.
  { (* Level 0 advances. *)
    intro. destruct (next O (y O)) as (w & Pw & Ew). lia. apply Pt; lia. exists (set y O w), m.
    apply advance_one; try easy; try lia. repeat split; auto; lia. intros _.
    assert (set y O w J = y J) as EJ by (unfold set; cases; lia).
    apply strong_now with (y O); rewrite ?EJ; auto. apply Pt; lia. }
  destruct (Z.eq_dec m (y J + drift)) as [Of|]. 2: apply Adv; lia.
  assert (d = Central \/ d = Distributed) as D by (case d; auto). unfold ends in Adv.
  destruct (rising y m W) as [G|[G ?]]. intros j Hj. generalize (Rep j) (Ch j); lia.
  - apply Adv. generalize (pv_ge O O _ _ ltac:(lia) (Pt O ltac:(lia)) G). case d; lia.
  - destruct D as [D|D]. apply Adv. rewrite D. lia. now apply full_step.
Qed.

Lemma size_bound y m : weak y m -> size y m <= n * (m + n + l) /\ m <= pv O (y O) + k + l.
Proof.
  intros (_ & Ch & ? & ?). split; auto. pose proof drift_pos.
  assert (forall j, (j <= J)%nat -> y j <= m + n + l) as B.
  { apply down_ind. generalize (!prev_near J (y J)); lia. intros j Hj. generalize (Ch j Hj). lia. }
  assert (forall h, (h <= S J)%nat -> sum y h <= h * (m + n + l)) as G.
  { induction h; intro; cbn [sum]. lia. generalize (B h). lia. }
  unfold size. generalize (G _ (le_n _)). replace (Z.of_nat (S J)) with (n - 1); lia.
Qed.

Lemma far y m b : weak y m -> exists y' m', weak y' m' /\ b <= m' /\
  (strong y m -> reach (ring y m) (ring y' m')) /\ (strong y m \/ y' O <> y O -> strong y' m').
Proof.
  intro W. assert (forall h : nat, exists y' m', weak y' m' /\ size y m + h <= size y' m' /\
    (strong y m -> reach (ring y m) (ring y' m')) /\ (strong y m \/ y' O <> y O -> strong y' m')) as G.
  { induction h as [|h (y1 & m1 & W1 & ? & R1 & S1)].
    - exists y, m. split; auto. split. lia. split. intro; now apply stay. now intros [|].
    - destruct (progress y1 m1 W1) as (y2 & m2 & ? & ? & R2 & S2). exists y2, m2.
      split; auto. split. lia. split. intro. apply reach_trans with (ring y1 m1); auto.
      intros [|]; auto. destruct (Z.eq_dec (y1 O) (y O)); auto. apply S2. right; lia. }
  destruct (G (Z.to_nat (n * (b + n + l) - size y m))) as (y' & m' & W' & ? & ?). exists y', m'.
  split; auto. split; auto. destruct (size_bound _ _ W') as [? _].
  assert (n * (b + n + l) <= n * (m' + n + l)) as B by lia. clear - B H3. nia.
Qed.

Theorem run_fails : fails Alg3 d n l k.
Proof.
  pose proof Pat as (_ & _ & (p & T) & _).
  assert (weak (fun _ => p) (p + drift)) as W.
  { split. intros; now apply (!pt_down _ J). split. intros j ?; generalize (pv_lt (S j) p); lia.
    generalize (pv_lt J p) (space _ _ T). lia. }
  destruct (far _ _ (pv O p + k + l + 1) W) as (y & m & W1 & ? & _ & St).
  assert (strong y m) as S1 by (apply St; right; intro E; destruct (size_bound _ _ W1); rewrite E in *; lia).
  apply climb_fails; auto. intro b. destruct (far y m (m + b) W1) as (y' & m' & _ & ? & R & _).
  exists (ring y m), (ring y' m'). split; auto. cbn [ring]. lia.
Qed.
End Run.

Theorem run_lemma : Run_lemma.
Proof. intros d n l k pt drift. intros. apply run_fails with pt drift; auto; lia. Qed.
