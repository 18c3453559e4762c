(* Written by `cargo xtask proofs`.

   Exact values of K(n, l). The checker gets the product's potential (whether probes coast, the weights, how far the
   charges go, and the tree), and then its cycle for K - 1 (the first state, and the steps). *)
Require Import ExactValue.

Theorem distributed_3_5 : stable_from Distributed 3 5 13.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -6; -12]
    [[0; 3; 5]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_4_5 : stable_from Distributed 4 5 19.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -6; -12; -18]
    [[0; 3; 5; 7]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_5_5 : stable_from Distributed 5 5 25.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -6; -12; -18; -24]
    [[0; 3; 5; 7; 9]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_6_5 : stable_from Distributed 6 5 31.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -6; -12; -18; -24; -30]
    [[0; 3; 5; 7; 9; 11]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_7_5 : stable_from Distributed 7 5 39.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -9; -18; -27; -28; -35; -38]
    [[0; 3; 5; 7; 8; 11; 12]; [0]; [13]; [10]; [9]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_8_5 : stable_from Distributed 8 5 49.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -10; -20; -30; -39; -41; -48; -52]
    [[14]; [13]; [10]; [9]; [0; 3; 5; 7; 8; 11; 12; 15]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_9_5 : stable_from Distributed 9 5 59.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -10; -20; -30; -40; -49; -51; -58; -62]
    [[16]; [15]; [12]; [11]; [0; 3; 5; 7; 9; 10; 13; 14; 17]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_10_5 : stable_from Distributed 10 5 70.
Proof.
  apply (exact_value _ _ _ _ true [116; 255; 500; 1034; 2242; 3329; 4715; 5940; 7306; 8649; 10095; 11725; 13080] 8
    (Node (Node (Leaf 81) (Node (Leaf 1) (Leaf 364))) (Node (Node (Leaf 667) (Leaf 774)) (Node (Leaf 856) (Leaf 801))))
    [0; -11; -22; -33; -44; -45; -54; -57; -64; -69]
    [[0; 3; 5; 7; 9; 10; 13; 14; 17; 18]; [0]; [19]; [16]; [15]; [12]; [11]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_11_5 : stable_from Distributed 11 5 81.
Proof.
  apply (exact_value _ _ _ _ true [76; 75; 324; 1033; 2230; 3140; 4658; 5814; 7417; 8590; 10249; 11827; 13509; 15048] 9
    (Node (Node (Leaf 1) (Leaf 92)) (Node (Node (Leaf 381) (Leaf 621)) (Node (Leaf 891) (Leaf 1055))))
    [0; -11; -22; -33; -44; -55; -56; -65; -68; -75; -80]
    [[0; 3; 5; 7; 9; 11; 12; 15; 16; 19; 20]; [0]; [21]; [18]; [17]; [14]; [13]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_12_5 : stable_from Distributed 12 5 92.
Proof.
  apply (exact_value _ _ _ _ true [73; 68; 177; 1047; 2097; 3020; 4432; 5675; 7276; 8531; 10254; 11855; 13545; 15411;
   16977] 10
    (Node (Node (Leaf 1) (Node (Leaf 34) (Leaf 294))) (Node (Node (Leaf 969) (Leaf 973)) (Node (Leaf 1138) (Leaf
   1461))))
    [0; -11; -22; -33; -44; -55; -66; -67; -76; -79; -86; -91]
    [[0; 3; 5; 7; 9; 11; 13; 14; 17; 18; 21; 22]; [0]; [23]; [20]; [19]; [16]; [15]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_13_5 : stable_from Distributed 13 5 104.
Proof.
  apply (exact_value _ _ _ _ true [73; 69; 227; 1050; 2117; 3071; 4299; 5735; 7178; 8811; 10389; 12185; 13786; 15769;
   17563; 19343] 10
    (Node (Node (Leaf 1) (Leaf 257)) (Node (Node (Leaf 608) (Leaf 795)) (Node (Leaf 1075) (Leaf 1097))))
    [0; -13; -26; -39; -52; -65; -77; -79; -89; -93; -101; -102; -108]
    [[25]; [22]; [21]; [18]; [17]; [14]; [13]; [0; 3; 5; 7; 9; 11; 12; 15; 16; 19; 20; 23; 24]; [0]; [25]; [23]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_14_5 : stable_from Distributed 14 5 118.
Proof.
  apply (exact_value _ _ _ _ true [69; 72; 285; 1051; 2260; 3139; 4201; 5884; 7211; 9148; 10603; 12679; 14187; 16311;
   18006; 20379; 22224] 11
    (Node (Node (Leaf 1) (Node (Leaf 260) (Leaf 696))) (Node (Node (Leaf 679) (Leaf 887)) (Node (Leaf 1037) (Leaf
   1205))))
    [0; -14; -28; -42; -56; -70; -71; -83; -86; -96; -101; -109; -111; -117]
    [[0; 3; 5; 7; 9; 11; 12; 15; 16; 19; 20; 23; 24; 27]; [0]; [26]; [25]; [23]; [0]; [27]; [25]; [22]; [21]; [18];
   [17]; [14]; [13]]).
  vm_cast_no_check (eq_refl true).
Qed.

Definition everything := (distributed_3_5, distributed_4_5, distributed_5_5, distributed_6_5, distributed_7_5,
   distributed_8_5, distributed_9_5, distributed_10_5, distributed_11_5, distributed_12_5, distributed_13_5,
   distributed_14_5).
Print Assumptions everything.
