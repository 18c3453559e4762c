(* A plain search of all states, by which generated/Times.v tests the definitions of Statements.v.

   A proof shows nothing if the rules are copied wrongly. So Coq runs its own [moves] on small rings, and must find
   the same worst times as `selfstab time` does from the catalogue's text. No theorem rests on this file. *)
Require Export ZArith List Bool Statements.
Require Import FSetPositive.
Export ListNotations.

Section Plain.
Variables (a : algorithm) (d : demon) (n : nat) (l k : Z).

Definition read (s : list Z) : state := fun i => nth i s 0.
(* Every list that takes one value from each of the choices. *)
Definition all (choices : list (list Z)) := fold_right (fun vs r => flat_map (fun v => map (cons v) r) vs) [[]] choices.
Definition code s := Z.to_pos (fold_left (fun c v => c * k + v) s 1).
Definition successors s := let may := moves a n l k (read s) in map code match d with
  | Central => flat_map (fun j => all (map (fun i => if (i =? j)%nat then may i else [read s i]) (seq 0 n))) (seq 0 n)
  | Distributed => tl (all (map (fun i => read s i :: may i) (seq 0 n))) end.

(* Each round drops the states that have no successor among those that are left. *)
Fixpoint peel (fuel : nat) steps (left : list (positive * list positive)) :=
  match left, fuel with [], _ => steps | _, O => -2 | _, S f =>
    let set := fold_left (fun m s => PositiveSet.add (fst s) m) left PositiveSet.empty in
    let rest := filter (fun s => existsb (fun c => PositiveSet.mem c set) (snd s)) left in
    if (length rest =? length left)%nat then -1 else peel f (steps + 1) rest end.

(* The worst number of steps to a legal state, over all states, or -1 if there is an illegal cycle. *)
Definition worst_steps := peel 500 0 (map (fun s => (code s, successors s))
  (filter (fun s => l <? total n k (read s)) (all (repeat (map Z.of_nat (seq 0 (Z.to_nat k))) n)))).
End Plain.
