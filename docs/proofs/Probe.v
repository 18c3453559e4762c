(* The probe lemma of docs/methods/patterns.md: a cycle in a window gives a pattern along which every probe
   travels far.

   Machine n - 1 - j is level j. Each of its values was copied from a parent at the level above. The points are
   the values of level 0, and a point has the height j or more if it is the least one with its ancestor at level
   j. While the last machine holds the stop of a probe, no level can be past that probe's hop. So machine 0 is at
   most n - 1 above its start, and yet at least M above its stop. *)
Require Export Window.

Section Probe.
Context {d n l M x P shift} (C : climbing Alg3 d n l M x P shift).
Hypothesis (H3 : 3 <= n).

Definition level (j : nat) t := x t (n - 1 - j)%nat.
(* The step in which level j reaches v. *)
Definition when (j : nat) v := proj1_sig (passes C (n - 1 - j) v).
Definition parent j v := level (S j) (when j v).
(* The ancestor at level j of the greatest point up to v. *)
Fixpoint anc (j : nat) v := match j with O => level O (when O (v + 1)) | S i => parent i (anc i v) end.
(* v is a point of height at least j. *)
Definition high j v := anc j (v - 1) <? anc j v.

Lemma when_spec j v : level j (when j v) < v <= level j (when j v + 1).
Proof. unfold when, level. destruct passes as [t H]. apply H. lia. Qed.

Lemma level_mono j t u : t <= u -> level j t <= level j u.
Proof. apply (rises C). lia. Qed.

Lemma when_le j v t : level j t < v -> t <= when j v.
Proof. generalize (when_spec j v) (level_mono j (when j v + 1) t). lia. Qed.

Lemma when_mono j v w : v <= w -> when j v <= when j w.
Proof. intro. apply when_le. generalize (when_spec j v). lia. Qed.

Lemma when_held j t : level j (when j (level j t) + 1) = level j t.
Proof.
  generalize (when_spec j (level j t)) (level_mono j t (when j (level j t)))
             (level_mono j (when j (level j t) + 1) t). lia.
Qed.

Lemma anc_mono j v w : v <= w -> anc j v <= anc j w.
Proof. intro. induction j; apply level_mono, when_mono; auto; lia. Qed.

Lemma anc_held j v : exists t, anc j v = level j t.
Proof. destruct j; eexists; reflexivity. Qed.

Lemma anc0 v : v - l < anc O v <= v.
Proof.
  simpl. generalize (when_spec O (v + 1)) (release C (when O (v + 1))). unfold level.
  rewrite Nat.sub_0_r. lia.
Qed.

Lemma anc0_held t v : level O t <= v -> level O t <= anc O v.
Proof. intro. apply level_mono, when_le. lia. Qed.

Lemma point_iff v : high O v = true <-> anc O v = v.
Proof.
  unfold high. rewrite Z.ltb_lt. generalize (anc0 v) (anc0 (v - 1)).
  destruct (anc_held O v) as [t ->]. generalize (anc0_held t (v - 1)). lia.
Qed.

Lemma point_held t : high O (level O t) = true.
Proof. apply point_iff. generalize (anc0 (level O t)) (anc0_held t (level O t)). lia. Qed.

Lemma anc_near j v : (j < n)%nat -> anc O v <= anc j v <= anc O v + j.
Proof.
  induction j; intro. lia. specialize (IHj ltac:(lia)). change (anc (S j) v) with (parent j (anc j v)).
  destruct (anc_held j v) as [t E]. rewrite E in *.
  generalize (when_held j t) (when_spec j (level j t)). unfold parent.
  generalize (when j (level j t)). intro u. revert IHj. unfold level.
  replace (n - 1 - j)%nat with (S (n - 1 - S j)) by lia. intros.
  destruct (moves_by C u (S (n - 1 - S j))) as [_ B]; cbn [keep] in *; lia.
Qed.

Lemma nested j v : high (S j) v = true -> high j v = true.
Proof.
  unfold high. rewrite !Z.ltb_lt. cbn [anc]. generalize (anc_mono j (v - 1) v).
  destruct (Z.eq_dec (anc j (v - 1)) (anc j v)) as [->|]; lia.
Qed.

Lemma high_point j v : high j v = true -> anc O v = v.
Proof. induction j; intro. now apply point_iff. auto using nested. Qed.

Lemma flat j v : forall w, v <= w -> (forall z, v < z <= w -> high j z = false) -> anc j w <= anc j v.
Proof.
  apply (up_ind (fun w => (forall z, v < z <= w -> high j z = false) -> anc j w <= anc j v)). lia.
  intros w ? IH H. specialize (IH ltac:(intros; apply H; lia)).
  specialize (H (w + 1) ltac:(lia)). apply Z.ltb_ge in H. rewrite Z.add_simpl_r in H. lia.
Qed.

Lemma level_per j t : level j (t + P) = level j t + shift.
Proof. apply C. lia. Qed.

Lemma when_per j v : when j (v + shift) = when j v + P.
Proof.
  generalize (when_le j (v + shift) (when j v + P)) (when_le j v (when j (v + shift) - P))
    (level_per j (when j v)) (level_per j (when j (v + shift) - P)) (when_spec j v) (when_spec j (v + shift)).
  rewrite Z.sub_add. lia.
Qed.

Lemma anc_per j v : anc j (v + shift) = anc j v + shift.
Proof.
  induction j; cbn [anc]; unfold parent.
  replace (v + shift + 1) with (v + 1 + shift) by ring. all: now rewrite ?IHj, when_per, level_per.
Qed.

(* The heights obey the rules of a pattern. *)
Lemma is_pattern : pattern n l high.
Proof.
  pose proof (no_machine_rests C). repeat split.
  - exists shift. split; auto. intros j v _. unfold high.
    replace (v + shift - 1) with (v - 1 + shift) by ring. rewrite !anc_per. cases; lia.
  - apply nested.
  - destruct (crossing (anc (n - 2)) (anc (n - 2) 0 + 1) 0 (Z.to_nat shift)) as [v ?].
    rewrite Z2Nat.id, anc_per; lia. exists (v + 1). unfold high. rewrite Z.add_simpl_r. cases; lia.
  - intro v. exists (anc O v). split. apply anc0. apply point_held.
  - intros j ? v w Hv Hw F. apply high_point in Hv, Hw.
    generalize (anc_near j v) (anc_near j w) (fun H => flat j v w H F). lia.
Qed.

(* Level j has yet to copy the ancestor of w, so the level above is not past its parent. *)
Lemma hop_up j t v w : level j t <= anc j v -> v < w -> high j w = true -> level (S j) t <= anc (S j) w.
Proof.
  intros ? ? H1. apply Z.ltb_lt in H1. cbn [anc]. apply level_mono, when_le. generalize (anc_mono j v (w - 1)). lia.
Qed.

Lemma hops_up t j : forall p e, high j p = true -> hops high j p e ->
  high O e = true /\ (level 1 t <= anc 1 e -> level (S j) t <= anc (S j) p).
Proof.
  induction j; intros p e Hp H. now rewrite H.
  destruct H as (y & (? & Hy & _) & H). destruct (IHj y e Hy H). split; auto.
  intro. apply hop_up with y; auto.
Qed.

(* A state in which the last machine holds the probe's stop, and machine 0 is not past its start's ancestor. *)
Lemma probe_state p e : probe d n high p e ->
  exists t, level O t = e /\ level (S (n - 2)) t <= anc (S (n - 2)) p.
Proof.
  intros [Hp H]. pose proof (fun t => alone C t (n - 1 - 0) (n - 1 - 1)) as A. revert H A.
  case d; [intros H A|intros (y & H & ? & He & _) _].
  - destruct (hops_up (when O e + 1) _ _ _ Hp H) as [He U]. apply point_iff in He.
    assert (level O (when O e + 1) = e) as E by (rewrite <- He; apply when_held).
    eexists. split. exact E. apply U. change (anc 1 e) with (parent O (anc O e)). rewrite He.
    unfold parent, level. rewrite A; try easy; try lia. generalize (when_spec O e). unfold level. lia.
  - apply point_iff in He. exists (when O (e + 1)). split. exact He.
    apply (hops_up _ _ _ _ Hp H). apply hop_up with e; auto. easy. now apply (hops_up 0 _ _ _ Hp H).
Qed.

Lemma probe_range p e : probe d n high p e ->
  M - (n - 1) <= p - e /\ exists y, high O y = true /\ e - l <= y /\ M + l - n <= p - y.
Proof.
  intro H. destruct (probe_state p e H) as (t & E & U).
  generalize (anc_near (S (n - 2)) p ltac:(lia)). rewrite (high_point _ _ (proj1 H)).
  destruct (anc_held (S (n - 2)) p) as [t' V]. rewrite V in *.
  generalize (when_held (S (n - 2)) t') (when_spec (S (n - 2)) (level (S (n - 2)) t')).
  generalize (when (S (n - 2)) (level (S (n - 2)) t')). intro u.
  generalize (point_held u) (cl_low _ _ _ _ _ _ _ _ C t). revert E U. unfold level.
  rewrite Nat.sub_0_r. replace (n - 1 - S (n - 2))%nat with O by lia. intros E U Hy. intros.
  destruct (moves_by C u O) as (_ & ? & ?); try lia. split. lia. eexists. split. exact Hy. lia.
Qed.
End Probe.

Theorem probe_lemma : Probe_lemma.
Proof.
  intros d n l M x Hn _ C. apply window_climbing in C as (P & sh & C). 2: lia.
  exists (high C). split. now apply is_pattern. now apply probe_range.
Qed.
