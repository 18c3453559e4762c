(* Written by `cargo xtask proofs`.

   The rules of Statements.v have the worst times that `selfstab time` finds. A row is an algorithm, a demon, n, l, k,
   and the steps, or -1 where the ring fails. *)
Require Import Enumeration.

Theorem times_agree : forallb (fun '(a, d, n, l, k, steps) => worst_steps a d (Z.to_nat n) l k =? steps)
  [(Alg2,Central,2,1,2,0); (Alg2,Central,2,1,3,1); (Alg2,Central,2,1,4,1); (Alg2,Central,2,1,5,1);
   (Alg2,Central,2,2,3,0); (Alg2,Central,2,2,4,1); (Alg2,Central,2,2,5,1); (Alg2,Central,2,3,4,0);
   (Alg2,Central,2,3,5,1); (Alg2,Central,3,1,2,1); (Alg2,Central,3,1,3,4); (Alg2,Central,3,1,4,4);
   (Alg2,Central,3,1,5,4); (Alg2,Central,3,1,6,4); (Alg2,Central,3,1,7,4); (Alg2,Central,3,1,8,4);
   (Alg2,Central,3,1,9,4); (Alg2,Central,3,2,3,2); (Alg2,Central,3,2,4,5); (Alg2,Central,3,2,5,5);
   (Alg2,Central,3,2,6,5); (Alg2,Central,3,2,7,5); (Alg2,Central,3,2,8,5); (Alg2,Central,3,2,9,5);
   (Alg2,Central,3,3,4,3); (Alg2,Central,3,3,5,6); (Alg2,Central,3,3,6,6); (Alg2,Central,3,3,7,6);
   (Alg2,Central,3,3,8,6); (Alg2,Central,3,3,9,6); (Alg2,Central,4,1,2,-1); (Alg2,Central,4,1,3,14);
   (Alg2,Central,4,1,4,14); (Alg2,Central,4,1,5,14); (Alg2,Central,4,1,6,14); (Alg2,Central,4,1,7,14);
   (Alg2,Central,4,2,3,-1); (Alg2,Central,4,2,4,-1); (Alg2,Central,4,2,5,19); (Alg2,Central,4,3,4,-1);
   (Alg2,Central,4,3,5,-1); (Alg2,Central,5,1,2,-1); (Alg2,Central,5,1,3,-1); (Alg2,Central,5,1,4,25);
   (Alg2,Central,5,2,3,-1); (Alg2,Central,5,2,4,-1); (Alg2,Central,5,3,4,-1); (Alg2,Distributed,2,1,2,0);
   (Alg2,Distributed,2,1,3,1); (Alg2,Distributed,2,1,4,1); (Alg2,Distributed,2,1,5,1); (Alg2,Distributed,2,2,3,0);
   (Alg2,Distributed,2,2,4,1); (Alg2,Distributed,2,2,5,1); (Alg2,Distributed,2,3,4,0); (Alg2,Distributed,2,3,5,1);
   (Alg2,Distributed,3,1,2,-1); (Alg2,Distributed,3,1,3,5); (Alg2,Distributed,3,1,4,5); (Alg2,Distributed,3,1,5,5);
   (Alg2,Distributed,3,1,6,5); (Alg2,Distributed,3,1,7,5); (Alg2,Distributed,3,1,8,5); (Alg2,Distributed,3,1,9,5);
   (Alg2,Distributed,3,2,3,-1); (Alg2,Distributed,3,2,4,7); (Alg2,Distributed,3,2,5,7); (Alg2,Distributed,3,2,6,7);
   (Alg2,Distributed,3,2,7,7); (Alg2,Distributed,3,2,8,7); (Alg2,Distributed,3,2,9,7); (Alg2,Distributed,3,3,4,-1);
   (Alg2,Distributed,3,3,5,9); (Alg2,Distributed,3,3,6,9); (Alg2,Distributed,3,3,7,9); (Alg2,Distributed,3,3,8,9);
   (Alg2,Distributed,3,3,9,9); (Alg2,Distributed,4,1,2,-1); (Alg2,Distributed,4,1,3,-1); (Alg2,Distributed,4,1,4,14);
   (Alg2,Distributed,4,1,5,14); (Alg2,Distributed,4,2,3,-1); (Alg2,Distributed,4,2,4,-1); (Alg2,Distributed,4,2,5,-1);
   (Alg2,Distributed,4,3,4,-1); (Alg2,Distributed,4,3,5,-1); (Alg2,Distributed,5,1,2,-1); (Alg2,Distributed,5,1,3,-1);
   (Alg2,Distributed,5,2,3,-1); (Alg3,Central,2,1,2,0); (Alg3,Central,2,1,3,1); (Alg3,Central,2,1,4,1);
   (Alg3,Central,2,1,5,1); (Alg3,Central,2,2,3,0); (Alg3,Central,2,2,4,1); (Alg3,Central,2,2,5,1);
   (Alg3,Central,2,3,4,0); (Alg3,Central,2,3,5,1); (Alg3,Central,3,1,2,1); (Alg3,Central,3,1,3,-1);
   (Alg3,Central,3,1,4,9); (Alg3,Central,3,1,5,9); (Alg3,Central,3,1,6,9); (Alg3,Central,3,1,7,9);
   (Alg3,Central,3,1,8,9); (Alg3,Central,3,1,9,9); (Alg3,Central,3,2,3,-1); (Alg3,Central,3,2,4,-1);
   (Alg3,Central,3,2,5,11); (Alg3,Central,3,2,6,11); (Alg3,Central,3,2,7,11); (Alg3,Central,3,2,8,11);
   (Alg3,Central,3,2,9,11); (Alg3,Central,3,3,4,-1); (Alg3,Central,3,3,5,-1); (Alg3,Central,3,3,6,11);
   (Alg3,Central,3,3,7,11); (Alg3,Central,3,3,8,11); (Alg3,Central,3,3,9,11); (Alg3,Central,4,1,2,-1);
   (Alg3,Central,4,1,3,-1); (Alg3,Central,4,1,4,-1); (Alg3,Central,4,1,5,-1); (Alg3,Central,4,1,6,-1);
   (Alg3,Central,4,1,7,28); (Alg3,Central,4,2,3,-1); (Alg3,Central,4,2,4,-1); (Alg3,Central,4,2,5,-1);
   (Alg3,Central,4,3,4,-1); (Alg3,Central,4,3,5,-1); (Alg3,Central,5,1,2,-1); (Alg3,Central,5,1,3,-1);
   (Alg3,Central,5,1,4,-1); (Alg3,Central,5,2,3,-1); (Alg3,Central,5,2,4,-1); (Alg3,Central,5,3,4,-1);
   (Alg3,Distributed,2,1,2,0); (Alg3,Distributed,2,1,3,1); (Alg3,Distributed,2,1,4,1); (Alg3,Distributed,2,1,5,1);
   (Alg3,Distributed,2,2,3,0); (Alg3,Distributed,2,2,4,1); (Alg3,Distributed,2,2,5,1); (Alg3,Distributed,2,3,4,0);
   (Alg3,Distributed,2,3,5,1); (Alg3,Distributed,3,1,2,-1); (Alg3,Distributed,3,1,3,-1); (Alg3,Distributed,3,1,4,-1);
   (Alg3,Distributed,3,1,5,10); (Alg3,Distributed,3,1,6,10); (Alg3,Distributed,3,1,7,10); (Alg3,Distributed,3,1,8,10);
   (Alg3,Distributed,3,1,9,10); (Alg3,Distributed,3,2,3,-1); (Alg3,Distributed,3,2,4,-1); (Alg3,Distributed,3,2,5,-1);
   (Alg3,Distributed,3,2,6,-1); (Alg3,Distributed,3,2,7,12); (Alg3,Distributed,3,2,8,12); (Alg3,Distributed,3,2,9,12);
   (Alg3,Distributed,3,3,4,-1); (Alg3,Distributed,3,3,5,-1); (Alg3,Distributed,3,3,6,-1); (Alg3,Distributed,3,3,7,-1);
   (Alg3,Distributed,3,3,8,-1); (Alg3,Distributed,3,3,9,11); (Alg3,Distributed,4,1,2,-1); (Alg3,Distributed,4,1,3,-1);
   (Alg3,Distributed,4,1,4,-1); (Alg3,Distributed,4,1,5,-1); (Alg3,Distributed,4,2,3,-1); (Alg3,Distributed,4,2,4,-1);
   (Alg3,Distributed,4,2,5,-1); (Alg3,Distributed,4,3,4,-1); (Alg3,Distributed,4,3,5,-1); (Alg3,Distributed,5,1,2,-1);
   (Alg3,Distributed,5,1,3,-1); (Alg3,Distributed,5,2,3,-1)] = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Definition everything := (times_agree).
Print Assumptions everything.
