(* The walks theorem with the standard tiers, on the rings of 200 and of 1000 machines with l = 2.

   Coq runs the program of OneRing.v on both. That takes a while, so no other proof waits for this file. *)
Require Export OneRing.

Lemma ring_200 : ring_ceiling 200 2 (standard_tiers 200) = 15933.
Proof. vm_cast_no_check (eq_refl 15933). Qed.
Lemma ring_1000 : ring_ceiling 1000 2 (standard_tiers 1000) = 389555.
Proof. vm_cast_no_check (eq_refl 389555). Qed.

Theorem ring_ceilings : Ring_ceilings.
Proof.
  split; [rewrite <- ring_200|rewrite <- ring_1000]; (apply ring_ceiling_sound; [easy|easy|]).
  now apply (standard_proper 200). now apply (standard_proper 1000).
Qed.
