(* Written by `cargo xtask proofs`.

   Exact values of K(n, l). The checker gets the product's potential (whether probes coast, the weights, how far the
   charges go, and the tree), and then its cycle for K - 1 (the first state, and the steps). *)
Require Import ExactValue.

Theorem distributed_3_6 : stable_from Distributed 3 6 15.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -7; -14]
    [[0; 3; 5]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_4_6 : stable_from Distributed 4 6 22.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -7; -14; -21]
    [[0; 3; 5; 7]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_5_6 : stable_from Distributed 5 6 29.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -7; -14; -21; -28]
    [[0; 3; 5; 7; 9]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_6_6 : stable_from Distributed 6 6 36.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -7; -14; -21; -28; -35]
    [[0; 3; 5; 7; 9; 11]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_7_6 : stable_from Distributed 7 6 43.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -7; -14; -21; -28; -35; -42]
    [[0; 3; 5; 7; 9; 11; 13]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_8_6 : stable_from Distributed 8 6 53.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -10; -20; -30; -40; -41; -49; -52]
    [[0; 3; 5; 7; 9; 10; 13; 14]; [0]; [15]; [12]; [11]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_9_6 : stable_from Distributed 9 6 64.
Proof.
  apply (exact_value _ _ _ _ true [75; 302; 596; 981; 1282; 2704; 3910; 5342; 6668; 8141; 9683; 11166; 12475] 8
    (Node (Node (Leaf 217) (Node (Leaf 1) (Leaf 274))) (Node (Node (Leaf 286) (Leaf 304)) (Node (Leaf 320) (Leaf 384))))
    [0; -11; -22; -33; -44; -54; -56; -64; -68]
    [[16]; [15]; [12]; [11]; [0; 3; 5; 7; 9; 10; 13; 14; 17]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_10_6 : stable_from Distributed 10 6 76.
Proof.
  apply (exact_value _ _ _ _ true [75; 317; 609; 767; 1287; 2707; 4046; 5531; 6938; 8400; 9986; 11491; 13244; 14857] 9
    (Node (Node (Leaf 1) (Leaf 238)) (Node (Node (Leaf 418) (Leaf 442)) (Node (Leaf 399) (Leaf 423))))
    [0; -12; -24; -36; -48; -49; -59; -62; -70; -75]
    [[0; 3; 5; 7; 9; 10; 13; 14; 17; 18]; [0]; [19]; [16]; [15]; [12]; [11]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_11_6 : stable_from Distributed 11 6 89.
Proof.
  apply (exact_value _ _ _ _ true [80; 252; 434; 699; 1284; 2748; 4038; 5626; 7104; 8691; 10185; 11829; 13480; 15409;
   17059] 10
    (Node (Node (Leaf 158) (Node (Leaf 1) (Leaf 447))) (Node (Node (Leaf 788) (Leaf 978)) (Node (Leaf 1040) (Leaf
   1011))))
    [0; -13; -26; -39; -52; -64; -66; -76; -80; -88; -94]
    [[20]; [19]; [16]; [15]; [12]; [11]; [0; 3; 5; 7; 9; 10; 13; 14; 17; 18; 21]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_12_6 : stable_from Distributed 12 6 102.
Proof.
  apply (exact_value _ _ _ _ true [78; 198; 367; 653; 1284; 2744; 4023; 5634; 7161; 8778; 10428; 12033; 13790; 15710;
   17566; 19484] 10
    (Node (Node (Leaf 1) (Leaf 164)) (Node (Node (Leaf 468) (Leaf 690)) (Node (Leaf 965) (Leaf 1152))))
    [0; -13; -26; -39; -52; -65; -77; -79; -89; -93; -101; -107]
    [[22]; [21]; [18]; [17]; [14]; [13]; [0; 3; 5; 7; 9; 11; 12; 15; 16; 19; 20; 23]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_13_6 : stable_from Distributed 13 6 115.
Proof.
  apply (exact_value _ _ _ _ true [76; 76; 169; 467; 1288; 2512; 3855; 5297; 6997; 8550; 10340; 11808; 13774; 15637;
   17565; 19706; 21617] 11
    (Node (Node (Leaf 1) (Leaf 306)) (Node (Node (Leaf 1099) (Leaf 1110)) (Node (Leaf 1347) (Leaf 1731))))
    [0; -13; -26; -39; -52; -65; -78; -90; -92; -102; -106; -114; -120]
    [[24]; [23]; [20]; [19]; [16]; [15]; [0; 3; 5; 7; 9; 11; 13; 14; 17; 18; 21; 22; 25]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Definition everything := (distributed_3_6, distributed_4_6, distributed_5_6, distributed_6_6, distributed_7_6,
   distributed_8_6, distributed_9_6, distributed_10_6, distributed_11_6, distributed_12_6, distributed_13_6).
Print Assumptions everything.
