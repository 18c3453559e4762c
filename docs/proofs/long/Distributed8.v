(* Written by `cargo xtask proofs`.

   Exact values of K(n, l). The checker gets the product's potential (whether probes coast, the weights, how far the
   charges go, and the tree), and then its cycle for K - 1 (the first state, and the steps). *)
Require Import ExactValue.

Theorem distributed_3_8 : stable_from Distributed 3 8 19.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -9; -18]
    [[0; 3; 5]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_4_8 : stable_from Distributed 4 8 28.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -9; -18; -27]
    [[0; 3; 5; 7]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_5_8 : stable_from Distributed 5 8 37.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -9; -18; -27; -36]
    [[0; 3; 5; 7; 9]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_6_8 : stable_from Distributed 6 8 46.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -9; -18; -27; -36; -45]
    [[0; 3; 5; 7; 9; 11]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_7_8 : stable_from Distributed 7 8 55.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -9; -18; -27; -36; -45; -54]
    [[0; 3; 5; 7; 9; 11; 13]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_8_8 : stable_from Distributed 8 8 64.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -9; -18; -27; -36; -45; -54; -63]
    [[0; 3; 5; 7; 9; 11; 13; 15]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_9_8 : stable_from Distributed 9 8 75.
Proof.
  apply (exact_value _ _ _ _ true [54; 68; 241; 496; 763; 1309; 1791; 3366; 4814; 6379; 7905; 9750; 11457; 13391; 14758]
   10
    (Node (Node (Leaf 182) (Node (Leaf 1) (Leaf 214))) (Node (Node (Leaf 275) (Leaf 232)) (Node (Leaf 453) (Leaf 557))))
    [0; -12; -24; -36; -48; -60; -61; -71; -74]
    [[0; 3; 5; 7; 9; 11; 12; 15; 16]; [0]; [17]; [14]; [13]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_10_8 : stable_from Distributed 10 8 88.
Proof.
  apply (exact_value _ _ _ _ true [57; 72; 277; 533; 810; 1526; 1790; 3424; 5087; 6744; 8396; 10147; 12182; 13955;
   16051; 17649] 10
    (Node (Node (Leaf 120) (Node (Leaf 98) (Leaf 152))) (Node (Node (Leaf 203) (Leaf 1)) (Node (Leaf 331) (Leaf 582))))
    [0; -14; -28; -42; -56; -57; -69; -72; -82; -87]
    [[0; 3; 5; 7; 9; 10; 13; 14; 17; 18]; [0]; [19]; [16]; [15]; [12]; [11]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_11_8 : stable_from Distributed 11 8 102.
Proof.
  apply (exact_value _ _ _ _ true [67; 135; 307; 597; 974; 1435; 1793; 3552; 5264; 7039; 8793; 10574; 12577; 14456;
   16565; 18487; 20494] 11
    (Node (Node (Leaf 107) (Node (Leaf 1) (Leaf 215))) (Node (Node (Leaf 281) (Leaf 239)) (Node (Leaf 287) (Leaf 599))))
    [0; -14; -28; -42; -56; -70; -71; -83; -86; -96; -101]
    [[0; 3; 5; 7; 9; 11; 12; 15; 16; 19; 20]; [0]; [21]; [18]; [17]; [14]; [13]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_12_8 : stable_from Distributed 12 8 117.
Proof.
  apply (exact_value _ _ _ _ true [67; 131; 323; 606; 926; 1178; 1795; 3620; 5367; 7252; 9141; 10991; 12929; 14893;
   17015; 18952; 21292; 23501] 12
    (Node (Leaf 1) (Node (Node (Leaf 442) (Leaf 452)) (Node (Leaf 479) (Leaf 489))))
    [0; -15; -30; -45; -60; -75; -89; -91; -103; -107; -117; -123]
    [[22]; [21]; [18]; [17]; [14]; [13]; [0; 3; 5; 7; 9; 11; 12; 15; 16; 19; 20; 23]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_13_8 : stable_from Distributed 13 8 133.
Proof.
  apply (exact_value _ _ _ _ true [66; 142; 331; 554; 787; 1050; 1796; 3666; 5412; 7467; 9325; 11343; 13267; 15304;
   17377; 19420; 21673; 24045; 26220] 12
    (Node (Node (Leaf 182) (Node (Leaf 1) (Leaf 493))) (Node (Node (Leaf 1127) (Leaf 1363)) (Node (Leaf 1570) (Leaf
   1550))))
    [0; -16; -32; -48; -64; -80; -81; -95; -98; -110; -115; -125; -132]
    [[0; 3; 5; 7; 9; 11; 12; 15; 16; 19; 20; 23; 24]; [0]; [25]; [22]; [21]; [18]; [17]; [14]; [13]]).
  vm_cast_no_check (eq_refl true).
Qed.

Definition everything := (distributed_3_8, distributed_4_8, distributed_5_8, distributed_6_8, distributed_7_8,
   distributed_8_8, distributed_9_8, distributed_10_8, distributed_11_8, distributed_12_8, distributed_13_8).
Print Assumptions everything.
