(* Written by `cargo xtask proofs`.

   Exact values of K(n, l). The checker gets the product's potential (whether probes coast, the weights, how far the
   charges go, and the tree), and then its cycle for K - 1 (the first state, and the steps). *)
Require Import ExactValue.

Theorem central_3_7 : stable_from Central 3 7 10.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -8; -16]
    [[5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_4_7 : stable_from Central 4 7 18.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -8; -16; -24]
    [[7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_5_7 : stable_from Central 5 7 26.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -8; -16; -24; -32]
    [[9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_6_7 : stable_from Central 6 7 34.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -8; -16; -24; -32; -40]
    [[11]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_7_7 : stable_from Central 7 7 43.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -8; -18; -28; -38; -47; -49]
    [[12]; [11]; [0]; [13]; [10]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_8_7 : stable_from Central 8 7 53.
Proof.
  apply (exact_value _ _ _ _ true [59; 71; 287; 545; 889; 1539; 2875; 4052; 5463; 6914; 8504; 9387] 0
    (Leaf 1)
    [0; -8; -18; -28; -38; -48; -57; -59]
    [[14]; [13]; [0]; [15]; [12]; [11]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_9_7 : stable_from Central 9 7 64.
Proof.
  apply (exact_value _ _ _ _ true [53; 70; 287; 553; 1159; 1536; 2915; 4336; 5733; 7378; 8957; 10691; 12038] 9
    (Node (Node (Leaf 183) (Node (Leaf 1) (Leaf 287))) (Node (Node (Leaf 399) (Leaf 429)) (Node (Leaf 534) (Leaf 664))))
    [0; -8; -20; -32; -44; -55; -57; -66; -70]
    [[16]; [15]; [12]; [11]; [0]; [17]; [14]; [13]; [10]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_10_7 : stable_from Central 10 7 76.
Proof.
  apply (exact_value _ _ _ _ true [56; 149; 384; 691; 1095; 1539; 3050; 4588; 6086; 7668; 9417; 11096; 12976; 14488] 10
    (Node (Node (Leaf 98) (Node (Leaf 1) (Leaf 254))) (Node (Node (Leaf 351) (Leaf 348)) (Node (Leaf 433) (Leaf 594))))
    [0; -8; -20; -32; -44; -56; -67; -69; -78; -82]
    [[18]; [17]; [14]; [13]; [0]; [19]; [16]; [15]; [12]; [11]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_11_7 : stable_from Central 11 7 89.
Proof.
  apply (exact_value _ _ _ _ true [58; 170; 428; 713; 881; 1538; 3113; 4709; 6404; 7978; 9757; 11534; 13393; 15317;
   17090] 10
    (Node (Node (Leaf 81) (Node (Leaf 1) (Leaf 285))) (Node (Node (Leaf 425) (Leaf 453)) (Node (Leaf 458) (Leaf 533))))
    [0; -13; -26; -39; -52; -65; -66; -77; -80; -89; -94]
    [[20]; [19]; [16]; [15]; [12]; [11]; [9]; [7]; [5]; [3]; [0]; [21]; [18]; [17]; [14]; [13]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_12_7 : stable_from Central 12 7 103.
Proof.
  apply (exact_value _ _ _ _ true [64; 176; 419; 633; 767; 1539; 3151; 4843; 6566; 8330; 10081; 11905; 13868; 15734;
   17926; 19786] 11
    (Node (Node (Leaf 43) (Node (Leaf 1) (Leaf 310))) (Node (Node (Leaf 740) (Leaf 793)) (Node (Leaf 862) (Leaf 881))))
    [0; -8; -22; -36; -50; -64; -77; -79; -90; -94; -103; -109]
    [[22]; [21]; [18]; [17]; [14]; [13]; [0]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_13_7 : stable_from Central 13 7 118.
Proof.
  apply (exact_value _ _ _ _ true [69; 181; 329; 472; 706; 1539; 3143; 4849; 6756; 8501; 10401; 12159; 14229; 16089;
   18333; 20378; 22423] 12
    (Node (Node (Leaf 1) (Leaf 249)) (Node (Node (Leaf 508) (Leaf 674)) (Node (Leaf 922) (Leaf 1002))))
    [0; -15; -30; -45; -60; -75; -76; -89; -92; -103; -108; -117; -124]
    [[24]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [9]; [7]; [5]; [3]; [0]; [25]; [22]; [21]; [18]; [17]; [14]; [13];
   [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_14_7 : stable_from Central 14 7 134.
Proof.
  apply (exact_value _ _ _ _ true [74; 148; 232; 407; 678; 1535; 3086; 4833; 6737; 8651; 10575; 12473; 14424; 16521;
   18706; 20831; 23278; 25451] 12
    (Node (Node (Leaf 1) (Leaf 299)) (Node (Node (Leaf 995) (Leaf 1065)) (Node (Leaf 1245) (Leaf 1572))))
    [0; -8; -24; -40; -56; -72; -87; -89; -102; -106; -117; -123; -132; -140]
    [[27]; [0]; [26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [0]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [12];
   [11]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_15_7 : stable_from Central 15 7 150.
Proof.
  apply (exact_value _ _ _ _ true [76; 76; 76; 102; 392; 1536; 2710; 4523; 6324; 8372; 10207; 12244; 14093; 16302;
   18470; 20644; 23099; 25435; 27996] 13
    (Node (Leaf 1) (Node (Node (Leaf 497) (Leaf 763)) (Node (Leaf 1270) (Leaf 1431))))
    [0; -8; -24; -40; -56; -72; -88; -103; -105; -118; -122; -133; -139; -148; -156]
    [[29]; [0]; [28]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [0]; [29]; [26]; [25]; [22]; [21]; [18]; [17]; [14];
   [13]; [11]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Definition everything := (central_3_7, central_4_7, central_5_7, central_6_7, central_7_7, central_8_7, central_9_7,
   central_10_7, central_11_7, central_12_7, central_13_7, central_14_7, central_15_7).
Print Assumptions everything.
