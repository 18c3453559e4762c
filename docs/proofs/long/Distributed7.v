(* Written by `cargo xtask proofs`.

   Exact values of K(n, l). The checker gets the product's potential (whether probes coast, the weights, how far the
   charges go, and the tree), and then its cycle for K - 1 (the first state, and the steps). *)
Require Import ExactValue.

Theorem distributed_3_7 : stable_from Distributed 3 7 17.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -8; -16]
    [[0; 3; 5]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_4_7 : stable_from Distributed 4 7 25.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -8; -16; -24]
    [[0; 3; 5; 7]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_5_7 : stable_from Distributed 5 7 33.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -8; -16; -24; -32]
    [[0; 3; 5; 7; 9]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_6_7 : stable_from Distributed 6 7 41.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -8; -16; -24; -32; -40]
    [[0; 3; 5; 7; 9; 11]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_7_7 : stable_from Distributed 7 7 49.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -8; -16; -24; -32; -40; -48]
    [[0; 3; 5; 7; 9; 11; 13]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_8_7 : stable_from Distributed 8 7 58.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -11; -22; -33; -44; -45; -54; -57]
    [[0; 3; 5; 7; 9; 10; 13; 14]; [0]; [15]; [12]; [11]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_9_7 : stable_from Distributed 9 7 69.
Proof.
  apply (exact_value _ _ _ _ true [60; 172; 429; 694; 1250; 1536; 3063; 4414; 5930; 7326; 9062; 10645; 12433; 13783] 9
    (Node (Node (Leaf 188) (Node (Leaf 1) (Leaf 197))) (Node (Node (Leaf 204) (Leaf 144)) (Node (Leaf 352) (Leaf 407))))
    [0; -11; -22; -33; -44; -55; -56; -65; -68]
    [[0; 3; 5; 7; 9; 11; 12; 15; 16]; [0]; [17]; [14]; [13]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_10_7 : stable_from Distributed 10 7 82.
Proof.
  apply (exact_value _ _ _ _ true [70; 203; 453; 783; 1219; 1538; 3144; 4626; 6228; 7750; 9374; 11113; 12897; 14639;
   16304] 10
    (Node (Node (Leaf 161) (Node (Leaf 1) (Leaf 222))) (Node (Node (Leaf 276) (Leaf 241)) (Node (Leaf 306) (Leaf 614))))
    [0; -13; -26; -39; -52; -53; -64; -67; -76; -81]
    [[0; 3; 5; 7; 9; 10; 13; 14; 17; 18]; [0]; [19]; [16]; [15]; [12]; [11]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_11_7 : stable_from Distributed 11 7 96.
Proof.
  apply (exact_value _ _ _ _ true [68; 211; 469; 771; 926; 1543; 3162; 4688; 6429; 8025; 9724; 11400; 13289; 14975;
   17056; 18994] 10
    (Node (Leaf 1) (Node (Node (Leaf 297) (Leaf 316)) (Node (Leaf 306) (Leaf 325))))
    [0; -14; -28; -42; -56; -69; -71; -82; -86; -95; -101]
    [[20]; [19]; [16]; [15]; [12]; [11]; [0; 3; 5; 7; 9; 10; 13; 14; 17; 18; 21]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_12_7 : stable_from Distributed 12 7 110.
Proof.
  apply (exact_value _ _ _ _ true [75; 210; 401; 603; 864; 1541; 3217; 4711; 6552; 8232; 10009; 11759; 13563; 15397;
   17356; 19500; 21394] 11
    (Node (Node (Leaf 157) (Node (Leaf 1) (Leaf 459))) (Node (Node (Leaf 923) (Leaf 1125)) (Node (Leaf 1227) (Leaf
   1173))))
    [0; -14; -28; -42; -56; -70; -83; -85; -96; -100; -109; -115]
    [[22]; [21]; [18]; [17]; [14]; [13]; [0; 3; 5; 7; 9; 11; 12; 15; 16; 19; 20; 23]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_13_7 : stable_from Distributed 13 7 125.
Proof.
  apply (exact_value _ _ _ _ true [79; 225; 383; 571; 859; 1539; 3256; 4741; 6608; 8359; 10232; 11996; 13861; 15775;
   17732; 19942; 22021; 24336] 12
    (Node (Node (Leaf 1) (Leaf 186)) (Node (Node (Leaf 470) (Leaf 695)) (Node (Leaf 939) (Leaf 1082))))
    [0; -15; -30; -45; -60; -75; -76; -89; -92; -103; -108; -117; -124]
    [[0; 3; 5; 7; 9; 11; 12; 15; 16; 19; 20; 23; 24]; [0]; [25]; [22]; [21]; [18]; [17]; [14]; [13]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_14_7 : stable_from Distributed 14 7 140.
Proof.
  apply (exact_value _ _ _ _ true [76; 143; 218; 399; 711; 1539; 3234; 4596; 6569; 8236; 10314; 12038; 14080; 15845;
   18072; 20200; 22373; 24780; 27024] 12
    (Node (Node (Leaf 1) (Leaf 308)) (Node (Node (Leaf 1066) (Leaf 1063)) (Node (Leaf 1263) (Leaf 1585))))
    [0; -15; -30; -45; -60; -75; -90; -91; -104; -107; -118; -123; -132; -139]
    [[0; 3; 5; 7; 9; 11; 13; 14; 17; 18; 21; 22; 25; 26]; [0]; [27]; [24]; [23]; [20]; [19]; [16]; [15]]).
  vm_cast_no_check (eq_refl true).
Qed.

Definition everything := (distributed_3_7, distributed_4_7, distributed_5_7, distributed_6_7, distributed_7_7,
   distributed_8_7, distributed_9_7, distributed_10_7, distributed_11_7, distributed_12_7, distributed_13_7,
   distributed_14_7).
Print Assumptions everything.
