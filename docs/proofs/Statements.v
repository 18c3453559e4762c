(* Flatebo, Datta and Schoone, "Self-Stabilizing l-Exclusion Algorithms" (1993).
   Definitions and claims only; Main.v lists their proofs.  To trust those, read this file.
   Part 1 follows the report, and is all that Part 2 uses.  Part 3 states the lemmas of the method. *)
Require Import ZArith List.
Import ListNotations.
Open Scope Z_scope.
Coercion Z.of_nat : nat >-> Z.           (* Arithmetic is on Z, unless it is marked %nat. *)

(** * 1. The ring *)

Inductive algorithm := Alg2 | Alg3.
Inductive demon := Central | Distributed.
Definition state := nat -> Z.            (* s i is the report's S_i.  Only i < n matters. *)
Notation "guard --> v" := (if guard then [v] else []) (at level 55, only parsing).

Section Ring.
Variables (a : algorithm) (d : demon) (n : nat) (l k : Z).

Definition valid (s : state) := forall i, (i < n)%nat -> 0 <= s i < k.

(* The values that machine i may take: the programs of Sections 4 and 5.  x mod k is in 0..k-1. *)
Definition moves (s : state) (i : nat) : list Z :=
  let own := s i in
  let left := match i with O => s (n - 1)%nat | S j => s j end in
  match a, i with
  | Alg2, O => ((own - left) mod k <? l)     --> (own + 1) mod k
  | Alg2, _ => negb (own =? left)            --> left
  | Alg3, O => (((own - left) mod k <? l)     --> (left + l) mod k) ++
               (((own - left) mod k <? l - 1) --> (left + l - 1) mod k)
  | Alg3, _ => (negb (own =? left)            --> left) ++
               ((1 <? (left - own) mod k)     --> (left - 1) mod k)
  end.
Definition privileged s i := match moves s i with [] => false | _ => true end.

(* The demon picks some machines (the central one, just one).  All read the old state. *)
Definition step_by (may_take : state -> nat -> Z -> Prop) (s s' : state) :=
  exists picked : nat -> bool,
    (exists i, (i < n)%nat /\ picked i = true) /\
    (d = Central -> forall i j, (i < n)%nat -> (j < n)%nat ->
                    picked i = true -> picked j = true -> i = j) /\
    forall i, (i < n)%nat -> if picked i then may_take s i (s' i) else s' i = s i.
Definition step := step_by (fun s i v => In v (moves s i)).

(* Any start, and no fairness. *)
Definition run (r : nat -> state) := valid (r O) /\ forall t, step (r t) (r (S t)).

(* L1 of Section 3, and L2 of Section 4 with its "modulo jump" at j. *)
Definition ordered (g : state) := forall i, (S i < n)%nat -> g (S i) <= g i.
Definition L1 (g : state) := ordered g /\ g O - g (n - 1)%nat <= l.
Definition legal (s : state) :=
  L1 s \/ exists j, (0 < j <= n - 1)%nat /\ L1 (fun i => if (i <? j)%nat then s i + k else s i).

(* The four properties of Section 2.1, and that no run ends. *)
Definition exclusion := forall s, valid s -> legal s -> length (filter (privileged s) (seq 0 n)) <= l.
Definition closure := forall s s', valid s -> legal s -> step s s' -> legal s'.
Definition fairness := forall r, run r -> legal (r O) ->
                       forall i, (i < n)%nat -> exists t, r (S t) i <> r t i.
Definition convergence := forall r, run r -> exists t, legal (r t).
Definition no_deadlock := forall s, valid s -> exists s', step s s'.

Definition stabilizes := exclusion /\ closure /\ fairness /\ no_deadlock /\ convergence.
Definition fails := exists r, run r /\ forall t, ~ legal (r t).
End Ring.

(** * 2. The theorems.  Division rounds down. *)

(* For k > l only convergence is in question.  (window.md, Lemma 3.) *)
Definition Only_convergence := forall a d (n : nat) l k, 2 <= n -> 1 <= l < k ->
  (stabilizes a d n l k <-> ~ fails a d n l k).

Definition Theorem_4_8 := forall (n : nat) l k, 3 <= n -> 1 <= l -> 1 <= k ->
  (stabilizes Alg2 Central n l k <-> (n - 2) * l + 1 <= k).
Definition Theorem_4_11 := forall (n : nat) l k, 3 <= n -> 1 <= l -> 1 <= k ->
  (stabilizes Alg2 Distributed n l k <-> (n - 2) * l + 2 <= k).
(* A k <= l is unfair.  Each other k that is too small has an endless illegal run. *)
Definition Alg2_fails := forall d (n : nat) l k, 3 <= n -> 1 <= l < k ->
  k <= (n - 2) * l + match d with Central => 0 | Distributed => 1 end -> fails Alg2 d n l k.

(* The ceilings 49/120 and 0.3872. *)
Definition ceiling d (n : nat) l :=
  let N := n + l - 2 in
  let u := Z.min (l - 1) (N / 3) in
  49 * N * N / 120 + n + 3 - u * (u + 1) / 2 + match d with Central => 0 | Distributed => l end.
Definition Ceiling_theorem := forall d (n : nat) l k, 3 <= n -> 1 <= l ->
  ceiling d n l <= k -> stabilizes Alg3 d n l k.

Definition Finer_ceiling := forall d (n : nat) l k, 3 <= n -> 1 <= l -> let N := n + l - 2 in
  3872 * N * N / 10000 + 400 * N + n + match d with Central => 0 | Distributed => l end <= k ->
  stabilizes Alg3 d n l k.

(* K(n, l) <= K under the central demon, and K + l under the distributed one. *)
Definition at_most (n : nat) l K := forall d k, l < k ->
  K + match d with Central => 0 | Distributed => l end <= k -> stabilizes Alg3 d n l k.
Definition Ring_ceilings := at_most 200 2 15933 /\ at_most 1000 2 389555.

(* constructions.md, merging in stages. *)
Definition stages (n : nat) l r (s : nat) :=
  let g := r * l in
  let L := 2 ^ s * g in
  n - 1 + (n - 2 + l - L) * L + (L * L - g * g) / 3 + (g - l) * l.
Definition Stages_theorem := forall d (n : nat) l r (s : nat), 3 <= n -> 1 <= l -> 1 <= r ->
  2 ^ s * (r * l) <= n - 2 + l -> fails Alg3 d n l (stages n l r s).
Definition Three_eighths := forall d (n : nat) l, 3 <= n -> 1 <= l ->
  exists k, l < k /\ 3 * n * n - (6 * l * l + 8) * n <= 8 * k /\ fails Alg3 d n l k.

(* Every k from n + 1 to 0.37500058 n^2 - O(n) fails.  On one ring, the O(n) is absent. *)
Definition Beyond_three_eighths := forall d (n : nat) l k, 1 <= l < k -> n < k ->
  k + l <= 37500058 * n * n / 100000000 - 28400000 * n -> fails Alg3 d n l k.
Definition Sawtooth_ring := forall d (n : nat) l k, n = 37795002 :> Z -> 1 <= l < k -> n < k ->
  k + l <= n + 535674090836956 -> fails Alg3 d n l k.

(* K(n, l) = K, for the exact values of generated/Values.v. *)
Definition stable_from d (n : nat) l K :=
  fails Alg3 d n l (K - 1) /\ forall k, K <= k -> stabilizes Alg3 d n l k.

(** * 3. The lemmas of the method *)

Section Window.
Variables (a : algorithm) (d : demon) (n : nat) (l : Z).

Definition gap k (s : state) (i : nat) := (s (i - 1)%nat - s i) mod k.
Fixpoint depth k s (i : nat) := match i with O => 0 | S j => depth k s j + gap k s i end.
Definition total k s := depth k s (n - 1).
Definition keep := match a with Alg2 => 0 | Alg3 => 1 end.
Definition box (i : nat) := l + keep * (n - i).

(* A cycle, repeated for ever in both directions. *)
Definition cycle k (c : Z -> state) :=
  (forall t, valid n k (c t) /\ step a d n l k (c t) (c (t + 1))) /\
  exists P, 0 < P /\ forall t i, (i < n)%nat -> c (t + P) i = c t i.

(* The window at the floor M.  Values are whole numbers, and k does not occur. *)
Definition window_rule M (x : state) (i : nat) (v : Z) :=
  x i < v /\
  match i with
  | O => let top := x (n - 1)%nat + M + l in
         v <= top /\ match a with Alg2 => v = x O + 1 | Alg3 => top - 1 <= v end
  | S j => x j - keep <= v <= x j
  end.
Definition window_cycle M (x : Z -> state) :=
  (forall t, step_by d n (window_rule M) (x t) (x (t + 1))) /\
  (forall t, M <= x t O - x t (n - 1)%nat <= M + l) /\
  (forall t i, (S i < n)%nat -> 0 <= x t i - x t (S i) <= box (S i)) /\
  exists P shift, 0 < P /\ forall t i, (i < n)%nat -> x (t + P) i = x t i + shift.

(* Patterns as in bounds.md.  pt j x says that x is a point of height at least j. *)
Definition spans (pt : nat -> Z -> bool) (j : nat) w :=     (* a cluster of level j spans at most w *)
  forall x y, pt j x = true -> pt O y = true -> (forall z, x < z <= y -> pt j z = false) -> y - x <= w.
Definition pattern (pt : nat -> Z -> bool) :=
  (exists P, 0 < P /\ forall j x, (j <= n - 2)%nat -> pt j (x + P) = pt j x) /\
  (forall j x, pt (S j) x = true -> pt j x = true) /\
  (exists p, pt (n - 2)%nat p = true) /\
  (forall x, exists y, x - l < y <= x /\ pt O y = true) /\ (* spaces are at most l *)
  (forall j, (j <= n - 2)%nat -> spans pt j j).
Definition hop (high : Z -> bool) x y := y < x /\ high y = true /\ forall z, y < z < x -> high z = false.
Fixpoint hops (pt : nat -> Z -> bool) (j : nat) x e :=      (* to the heights j - 1, ..., 0 *)
  match j with O => e = x | S i => exists y, hop (pt i) x y /\ hops pt i y e end.
Definition probe (pt : nat -> Z -> bool) p e :=             (* from the top point p to e *)
  pt (n - 2)%nat p = true /\
  match d with
  | Central => hops pt (n - 2) p e
  | Distributed => exists y, hops pt (n - 2) p y /\ hop (pt O) y e
  end.
End Window.

Definition Legal_is_total := forall (n : nat) l k s, 2 <= n -> 1 <= l < k -> valid n k s ->
  (legal n l k s <-> total n k s <= l).

Definition Window_lemma := forall a d (n : nat) l k c, 2 <= n -> 1 <= l < k ->
  cycle a d n l k c -> ~ legal n l k (c 0) ->
  exists W, 1 <= W /\ forall t, W * k <= total n k (c t) <= W * k + l /\
                      forall i, (0 < i < n)%nat -> gap k (c t) i <= box a n l i.
Definition Window_criterion := forall a d (n : nat) l k, 2 <= n -> 1 <= l < k ->
  (fails a d n l k <->
   exists W x, 1 <= W /\ window_cycle a d n l (W * k) x /\
               forall t i, (S i < n)%nat -> x t i - x t (S i) < k).

(* patterns.md.  The first bound is the range without coasting.  Both together say that
   the probe that coasts on from e reaches M + l - n. *)
Definition Probe_lemma := forall d (n : nat) l M x, 3 <= n -> 1 <= l ->
  window_cycle Alg3 d n l M x ->
  exists pt, pattern n l pt /\ forall p e, probe d n pt p e ->
    M - (n - 1) <= p - e /\ exists y, pt O y = true /\ e - l <= y /\ M + l - n <= p - y.

(* bounds.md.  The last three hypotheses are its conditions 1 to 3. *)
Definition Run_lemma := forall d (n : nat) l k pt drift, 3 <= n -> 1 <= l < k ->
  pattern n l pt -> drift <= n - 1 -> spans pt (n - 2) drift ->
  (forall x y, pt O x = true -> hop (pt O) x y -> drift + (x - y) < k) ->
  (forall p e, probe d n pt p e -> k <= drift + (p - e)) ->
  (forall p q e, pt (n - 2)%nat p = true -> hop (pt (n - 2)%nat) p q -> probe d n pt q e ->
     exists z, pt O z = true /\ 0 <= z - (p + drift - k - l) <= 1 /\ e <= z) ->
  fails Alg3 d n l k.

(* bounds.md, the walks theorem.  [levels] are its tiers. *)
Fixpoint upto (f : Z -> Z) (m : nat) := match m with O => 0 | S j => upto f j + f m end.
Fixpoint greatest (f : Z -> Z) a (m : nat) :=             (* of 0 and the m values from f a on *)
  match m with O => 0 | S j => Z.max (f a) (greatest f (a + 1) j) end.
Record tier := { threshold : Z; weight : Z; beta : Z -> Z }.      (* Q, lambda and the budgets *)
Definition weighted (levels : list tier) (f : tier -> Z) := fold_right (fun v r => weight v * f v + r) 0 levels.
Definition proper N (levels : list tier) := levels <> [] /\ forall v, In v levels -> 3 <= threshold v < N /\ 0 < weight v.

Section Phi.
(* A stretch of length L with the parts x and y.  G is L, or any greater length. *)
Variables (N G L x y : Z) (v : tier).
Definition spent s := upto (beta v) (Z.to_nat s).
Definition needs s :=                                     (* c(s) *)
  if L <=? s then 1 else if threshold v <=? s then 2 else Z.min 1000 ((x - 1) / s + (y - 1) / s + 2).
Definition surplus s h := Z.min G (s * (s + 1) / 2) - (spent s - spent (s - h)).   (* the excess of a step to s - h *)
Definition regular s := surplus s (needs s).              (* e(s) *)
Definition either s := if s =? L - 1 then Z.max (regular s) (surplus s 1) else regular s.
Definition worst s := greatest either s (Z.to_nat (N - s)).                        (* m(s) *)
Definition charged s := if threshold v <=? s then regular s + worst s else Z.max 0 (regular s).
Definition births := if L <=? threshold v then 1 else 2.          (* c(Q) *)
Definition Phi := births * spent (N - 1) + upto charged (Z.to_nat (N - 1)).
End Phi.

Definition Walks_theorem := forall (n : nat) l levels D, 3 <= n -> 1 <= l -> let N := n + l - 2 in
  proper N levels ->
  (forall L x, 1 <= L <= N -> 1 <= x -> 2 * x <= L + 1 ->
     weighted levels (Phi N L L x (L - x)) / weighted levels (births L) <= D) ->
  at_most n l (D + n).

(* The blow-up lemma.  A period lists the trees of A and then those of B; the probe passes h periods and A. *)
Inductive cuts := Unit | Cut (p q : cuts).
Fixpoint width t := match t with Unit => 1 | Cut p q => width p + width q end.
Fixpoint pieces t s :=                                    (* 1 plus the number of nodes wider than s *)
  match t with Unit => 1 | Cut p q => if width t <=? s then 1 else pieces p s + pieces q s end.
Definition extent := fold_right (fun t r => width t + r) 0.
Fixpoint descends (trees : list cuts) s e :=              (* the strides fall from s to e *)
  match trees with
  | [] => e = s
  | t :: rest => exists s', 1 <= s' /\ pieces t s' <= s - s' /\ descends rest s' e
  end.
Definition Blow_up_lemma := forall d (n : nat) l k A B (h : nat) S e tau,
  let route := concat (repeat (A ++ B) h) ++ A in
  3 <= n -> descends route S e -> 1 <= tau -> tau * S + 2 <= n -> 1 <= l < k -> n < k ->
  k + l <= n + tau * tau * (extent route - extent (A ++ B)) -> fails Alg3 d n l k.

(* If a pattern repeats one stretch, every range is at most 3 N^2 / 8 + N (1 + 1/2 + ... + 1/N).
   X is a common denominator. *)
Definition One_stretch := forall (n : nat) l pt L p e X, 3 <= n -> 1 <= l -> let N := n + l - 2 in
  pattern n l pt -> (forall j x, (j <= n - 2)%nat -> pt j (x + L) = pt j x) -> hop (pt (n - 2)%nat) p (p - L) ->
  probe Central n pt p e -> 0 < X -> (forall c, 1 <= c <= N -> (c | X)) ->
  8 * X * (p - e) <= 3 * N * N * X + 8 * N * upto (fun c => X / c) (Z.to_nat N).
