(* The blow-up lemma of docs/methods/bounds.md.

   A periodic list of binary trees is a pattern: every whole number is a point, and the cut of a node of width w
   has the height w - 2. Multiply all widths by tau, and repeat each tree tau times. A probe that starts with a
   period then follows tau times the given strides, and covers tau^2 times the distance. Any other probe starts
   less than a period lower, and stops no higher. *)
Require Export Run Walks.
Require Import ZifyBool.

(* The stride with which a probe leaves t, if it enters with s. *)
Fixpoint leave t s := match t with Unit => s - 1 | Cut p q => if width t <=? s then s - 1 else leave q (leave p s) end.
Definition leaves trees s := fold_left (fun s t => leave t s) trees s.

Lemma width_pos t : 1 <= width t.
Proof. induction t; simpl; lia. Qed.
Lemma pieces_pos t s : 1 <= pieces t s.
Proof. induction t; cbn [pieces]; cases; lia. Qed.
Lemma pieces_cut p q s : pieces (Cut p q) s <= pieces p s + pieces q s.
Proof. generalize (pieces_pos p s) (pieces_pos q s). cbn [pieces]. cases; lia. Qed.
Lemma pieces_one t s : width t <= s -> pieces t s = 1.
Proof. destruct t; cbn [pieces]; cases; lia. Qed.
Lemma pieces_falls t s r : s <= r -> pieces t r <= pieces t s.
Proof. intro. induction t; cbn [pieces]. lia. generalize (pieces_pos t1 s) (pieces_pos t2 s). cases; lia. Qed.
Lemma leave_lt t : forall s, leave t s < s.
Proof. induction t; intro s; cbn [leave]. lia. generalize (IHt1 s) (IHt2 (leave t1 s)). cases; lia. Qed.
(* At most [pieces t r] hops have a stride of r or more. *)
Lemma leave_pieces t r : forall s, s - Z.max (leave t s) (r - 1) <= pieces t r.
Proof.
  induction t; intro s; cbn [leave pieces]. lia.
  generalize (IHt1 s) (IHt2 (leave t1 s)) (pieces_pos t1 r) (pieces_pos t2 r). cases; lia.
Qed.
Lemma leaves_le trees : forall s, leaves trees s <= s.
Proof. induction trees as [|t r IH]; intro s. easy. change (leaves r (leave t s) <= s). generalize (IH (leave t s)) (leave_lt t s). lia. Qed.
Lemma leaves_app A B s : leaves (A ++ B) s = leaves B (leaves A s).
Proof. apply fold_left_app. Qed.
Lemma extent_app A B : extent (A ++ B) = extent A + extent B.
Proof. induction A; simpl; lia. Qed.
Lemma extent_pos A : 0 <= extent A.
Proof. induction A as [|t]; simpl. lia. generalize (width_pos t). lia. Qed.

(* The width of the node that is cut at the distance o from the upper end. *)
Fixpoint cutter t o := match t with Unit => 0 | Cut p q =>
  if o <? width p then cutter p o else if o =? width p then width t else cutter q (o - width p) end.
Lemma cutter_range t : forall o, 0 < o < width t -> 2 <= cutter t o <= width t.
Proof.
  induction t; intro o; cbn [cutter width]. lia.
  generalize (IHt1 o) (IHt2 (o - width t1)) (width_pos t1) (width_pos t2). cases; lia.
Qed.
Fixpoint marked trees (j : nat) o := match trees with [] => true | t :: rest =>
  (o =? 0) || if o <? width t then j + 2 <=? cutter t o else marked rest j (o - width t) end.
Lemma marked_ends trees j : marked trees j 0 = true /\ marked trees j (extent trees) = true.
Proof.
  induction trees as [|t r [_ IH]]; split; auto. cbn [marked extent fold_right]. fold (extent r).
  rewrite Z.add_simpl_l, IH. generalize (extent_pos r). cases; auto; lia.
Qed.

(** A period of trees is a pattern, and its probes cross them as [leaves] says. *)
Section Trees.
Variables (n : nat) (l : Z) (period : list cuts).
Notation P := (extent period).
Hypothesis (Hn : 3 <= n) (Hl : 1 <= l) (HP : 0 < P).

Definition marks (j : nat) x := marked period j ((- x) mod P).
Definition sits t x := forall (j : nat) o, 0 < o < width t -> marks j (x - o) = (j + 2 <=? cutter t o).
Definition lies trees x := forall j o, 0 <= o <= extent trees -> marks j (x - o) = marked trees j o.

Lemma lies_period m : lies period (m * P).
Proof.
  intros j o ?. unfold marks. destruct (Z.eq_dec o P) as [->|]. 2: now rewrite (mod_is _ P (- m) o) by lia.
  rewrite (mod_is _ P (1 - m) 0) by lia. destruct (marked_ends period j); congruence.
Qed.
Lemma lies_top trees x j : lies trees x -> marks j x = true.
Proof. intro H. rewrite <- (Z.sub_0_r x), H. apply marked_ends. generalize (extent_pos trees). lia. Qed.
Lemma lies_cons t r x : lies (t :: r) x -> sits t x /\ lies r (x - width t).
Proof.
  intro H. pose proof (width_pos t). pose proof (extent_pos r). split; intros j o ?;
    rewrite <- ?Z.sub_add_distr, H by (simpl; lia); cbn [marked]; rewrite ?Z.add_simpl_l; cases; auto; lia.
Qed.
Lemma sits_cut p q x : sits (Cut p q) x -> sits p x /\ sits q (x - width p) /\
  forall j : nat, marks j (x - width p) = (j + 2 <=? width (Cut p q)).
Proof.
  intro H. pose proof (width_pos p). pose proof (width_pos q). split; [|split]; intro j; try intros o ?;
    rewrite <- ?Z.sub_add_distr, H by (cbn [width]; lia); cbn [cutter]; rewrite ?Z.add_simpl_l;
    f_equal; cases; lia.
Qed.
Lemma marks_all x : marks O x = true.
Proof.
  assert (forall trees o, 0 <= o -> marked trees O o = true) as G. 2: apply G, Z.mod_pos_bound, HP.
  induction trees as [|t r IH]; intros o ?; cbn [marked]. easy. generalize (cutter_range t o) (IH (o - width t)). cases; lia.
Qed.

Lemma marks_span j : spans marks j j.
Proof.
  assert (forall t top x, sits t top -> marks j top = true -> top - width t <= x < top ->
          exists z, x < z <= x + j + 1 /\ marks j z = true) as G.
  { induction t as [|p IHp q IHq]; intros top x Si M ?. exists top; simpl in *; lia.
    apply sits_cut in Si as (? & ? & C). specialize (C j). cbn [width] in *.
    destruct (Z_le_dec (width p + width q) (j + 1)). exists top; lia.
    destruct (Z_le_dec (top - width p) x). apply (IHp top); auto; lia. apply (IHq (top - width p)); auto; lia. }
  assert (forall trees top x, lies trees top -> top - extent trees <= x < top ->
          exists z, x < z <= x + j + 1 /\ marks j z = true) as K.
  { induction trees as [|t r IH]; intros top x Li Hx; simpl in Hx. lia. destruct (lies_cons _ _ _ Li).
    destruct (Z_le_dec (top - width t) x). apply (G t top); eauto using lies_top; lia. apply (IH (top - width t)); auto; lia. }
  intros x y _ _ F. destruct (K _ _ x (lies_period (x / P + 1))) as (z & ? & M).
  Z.div_mod_to_equations; lia. specialize (F z). lia.
Qed.

Lemma marks_pattern : pattern n l marks.
Proof.
  split; [|split; [|split; [|split]]]; auto using marks_span.
  - exists P. split; auto. intros j x _. unfold marks. replace (- (x + P)) with (- x + -1 * P) by ring. now rewrite Z_mod_plus_full.
  - assert (forall j trees o, marked trees (S j) o = true -> marked trees j o = true) as G. 2: intros j x; apply G.
    induction trees as [|t r IH]; intro o; cbn [marked]. easy. generalize (IH (o - width t)). cases; lia.
  - eexists. apply (lies_top _ _ _ (lies_period 0)).
  - intro x. exists x. split. lia. apply marks_all.
Qed.

Lemma marks_cross e t : forall x s, sits t x -> (forall j : nat, j < s -> marks j (x - width t) = true) ->
  0 <= leave t s -> hops marks (Z.to_nat s) x e -> hops marks (Z.to_nat (leave t s)) (x - width t) e.
Proof.
  assert (forall t x s, sits t x -> (forall j : nat, j < s -> marks j (x - width t) = true) -> width t <= s ->
    hops marks (Z.to_nat s) x e -> hops marks (Z.to_nat (s - 1)) (x - width t) e) as One.
  { clear t. intros t x s Si M ?. pose proof (width_pos t). replace (Z.to_nat s) with (S (Z.to_nat (s - 1))) by lia.
    intros (y & Hy & ?). replace (x - width t) with y; auto.
    generalize (hop_ge _ _ _ _ Hy (M (Z.to_nat (s - 1)) ltac:(lia))) (Si (Z.to_nat (s - 1)) (x - y)) (cutter_range t (x - y)).
    destruct Hy as (? & ? & _). replace (x - (x - y)) with y; lia. }
  induction t as [|p IHp q IHq]; intros x s Si M; cbn [leave].
  intro. apply One; auto. simpl; lia. cases. intro. now apply One.
  apply sits_cut in Si as (? & ? & C). cbn [width] in *. rewrite Z.sub_add_distr in *.
  pose proof (leave_lt p s). pose proof (leave_lt q (leave p s)). intros. apply IHq; auto. intros; apply M; lia.
  apply IHp; auto. intros j ?. rewrite C; lia. lia.
Qed.

Lemma trees_cross e B A : forall x s, lies (A ++ B) x -> 0 <= leaves A s ->
  hops marks (Z.to_nat s) x e -> hops marks (Z.to_nat (leaves A s)) (x - extent A) e.
Proof.
  induction A as [|t r IH]; intros x s Li Far ?. simpl. now rewrite Z.sub_0_r. apply lies_cons in Li as [? ?].
  cbn [extent fold_right]. rewrite Z.sub_add_distr. apply IH; auto. apply marks_cross; eauto using lies_top.
  apply (Z.le_trans _ _ _ Far (leaves_le r _)).
Qed.

Variables (A B : list cuts).
Hypothesis AB : period = A ++ B.
Notation route h := (concat (repeat period h) ++ A).

Lemma route_cross e h : forall m s, 0 <= leaves (route h) s -> hops marks (Z.to_nat s) (m * P) e -> e <= m * P - extent (route h).
Proof.
  induction h; intros m s; cbn [repeat concat app].
  - intros Far H. apply (trees_cross e B A) in H; auto. 2: rewrite <- AB; apply lies_period.
    revert H. generalize (Z.to_nat (leaves A s)) (m * P - extent A). intro j.
    induction j; intros x K. simpl in K; lia. destruct K as (y & [? _] & ?%IHj). lia.
  - rewrite <- app_assoc, leaves_app, (extent_app period). intros Far H. apply (trees_cross e [] period) in H.
    + replace (m * P - P) with ((m - 1) * P) in H by ring. apply IHh in H; lia.
    + rewrite app_nil_r. apply lies_period.
    + apply (Z.le_trans _ _ _ Far (leaves_le _ _)).
Qed.

Theorem trees_fail h k : 0 <= leaves (route h) (n - 2) -> l < k -> n < k -> k + l <= n + extent (route h) - P ->
  fails Alg3 Central n l k.
Proof.
  intros Far ? ? ?.
  assert (forall p e, probe Central n marks p e -> extent (route h) - P <= p - e) as Range.
  { intros p e [_ Hp]. pose proof (stop_hops n l marks Hn Hl marks_pattern _ (le_n _) ((p / P + 1) * P)) as K.
    pose proof (hops_mono _ _ _ _ _ _ Hp K). replace (n - 2)%nat with (Z.to_nat (n - 2)) in K at 1 by lia.
    apply (route_cross _ h) in K; auto. generalize (Z.div_mod p P) (Z.mod_pos_bound p P). lia. }
  apply run_lemma with marks (n - 1); try lia.
  - exact marks_pattern.
  - intros x y Hx Hy F. generalize (marks_span _ x y Hx Hy F). lia.
  - intros x y _ Hy. generalize (hop_ge _ _ _ (x - 1) Hy (marks_all _)). lia.
  - intros p e ?%Range. lia.
  - intros p q e _ [? _] ?%Range. exists (p + n - k - l). split. apply marks_all. lia.
Qed.
End Trees.

(** Scaling by tau. *)
Section BlowUp.
Variable tau : Z.
Hypothesis Ht : 1 <= tau.

(* A leaf is cut into units in any way. *)
Fixpoint comb (w : nat) := match w with O => Unit | S v => Cut Unit (comb v) end.
Fixpoint wider t := match t with Unit => comb (Z.to_nat (tau - 1)) | Cut p q => Cut (wider p) (wider q) end.
Definition blown := flat_map (fun t => repeat (wider t) (Z.to_nat tau)).

Lemma wider_width t : width (wider t) = tau * width t.
Proof.
  induction t; cbn [wider width]. 2: lia.
  assert (forall v, width (comb v) = v + 1) as -> by (induction v; cbn [comb width]; lia). lia.
Qed.
Lemma wider_pieces t s : 1 <= s -> pieces (wider t) (tau * s) <= pieces t s.
Proof.
  intro. induction t as [|p IHp q IHq]. rewrite pieces_one. easy. rewrite wider_width. simpl. nia.
  destruct (Z_le_dec (width (Cut p q)) s). rewrite !pieces_one; rewrite ?wider_width; nia.
  eapply Z.le_trans. apply pieces_cut. fold wider. cbn [pieces]. cases; lia.
Qed.
Lemma blown_extent trees : extent (blown trees) = tau * tau * extent trees.
Proof.
  assert (forall t m, extent (repeat t m) = m * width t) as R by (induction m; cbn [repeat extent fold_right]; fold extent; lia).
  induction trees as [|t r IH]. simpl; lia. cbn [blown flat_map]. fold blown.
  rewrite extent_app, R, wider_width, IH, Z2Nat.id by lia. simpl. lia.
Qed.
Lemma blown_leaves e trees : forall s r, descends trees s e -> tau * s <= r -> 0 <= r -> 0 <= leaves (blown trees) r.
Proof.
  induction trees as [|t rest IH]; intros s r. easy. intros (s' & ? & ? & De) ? ?. cbn [blown flat_map]. fold blown. rewrite leaves_app.
  assert (forall (m : nat) r, tau * s' + m * (s - s') <= r -> tau * s' <= leaves (repeat (wider t) m) r) as Block.
  { induction m; intros r' ?. cbn; lia. apply IHm. pose proof (pieces_pos t s'). assert (0 <= m * (s - s')) by nia.
    generalize (leave_pieces (wider t) (tau * s') r') (wider_pieces t s'). lia. }
  specialize (Block (Z.to_nat tau) r ltac:(rewrite Z2Nat.id; lia)). apply (IH s'); auto. nia.
Qed.
End BlowUp.

Theorem blow_up_lemma : Blow_up_lemma.
Proof.
  intros d n l k A B h S e tau route Hn De Ht ? [Hl ?] ? Hk.
  assert (blown tau route = concat (repeat (blown tau (A ++ B)) h) ++ blown tau A) as E.
  { unfold route, blown. rewrite (flat_map_app _ _ A). f_equal. clear. induction h; simpl. easy. now rewrite flat_map_app, IHh. }
  assert (0 < extent (A ++ B)).
  { apply Z.nle_gt. intro Z. enough (extent route = 0) by (generalize (extent_pos (A ++ B)); nia).
    unfold route. clear - Z. generalize (extent_app A B) (extent_pos A) (extent_pos B). intros.
    induction h; cbn [repeat concat app]. lia. rewrite <- (app_assoc (A ++ B)), (extent_app (A ++ B)). lia. }
  apply fails_central, (trees_fail n l (blown tau (A ++ B))) with (A := blown tau A) (B := blown tau B) (h := h);
    rewrite <- ?E, ?blown_extent; auto; try lia. apply flat_map_app. apply blown_leaves with e S; auto; lia.
Qed.
