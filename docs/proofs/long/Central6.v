(* Written by `cargo xtask proofs`.

   Exact values of K(n, l). The checker gets the product's potential (whether probes coast, the weights, how far the
   charges go, and the tree), and then its cycle for K - 1 (the first state, and the steps). *)
Require Import ExactValue.

Theorem central_3_6 : stable_from Central 3 6 9.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -7; -14]
    [[5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_4_6 : stable_from Central 4 6 16.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -7; -14; -21]
    [[7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_5_6 : stable_from Central 5 6 23.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -7; -14; -21; -28]
    [[9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_6_6 : stable_from Central 6 6 30.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -7; -14; -21; -28; -35]
    [[11]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_7_6 : stable_from Central 7 6 39.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -7; -16; -25; -34; -42; -44]
    [[12]; [11]; [0]; [13]; [10]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_8_6 : stable_from Central 8 6 48.
Proof.
  apply (exact_value _ _ _ _ true [55; 191; 457; 841; 1283; 2564; 3654; 4990; 6334; 7792; 8847] 8
    (Node (Node (Leaf 255) (Node (Leaf 1) (Leaf 391))) (Node (Node (Leaf 418) (Leaf 552)) (Node (Leaf 582) (Leaf 539))))
    [0; -7; -16; -25; -34; -43; -51; -53]
    [[14]; [13]; [0]; [15]; [12]; [11]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_9_6 : stable_from Central 9 6 59.
Proof.
  apply (exact_value _ _ _ _ true [62; 245; 513; 896; 1286; 2624; 3916; 5228; 6706; 8142; 9769; 11022] 8
    (Node (Node (Leaf 125) (Node (Leaf 1) (Leaf 283))) (Node (Node (Leaf 343) (Leaf 369)) (Node (Leaf 422) (Leaf 479))))
    [0; -7; -18; -29; -40; -50; -52; -60; -64]
    [[16]; [15]; [12]; [11]; [0]; [17]; [14]; [13]; [10]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_10_6 : stable_from Central 10 6 71.
Proof.
  apply (exact_value _ _ _ _ true [64; 270; 555; 727; 1286; 2649; 4102; 5486; 6962; 8511; 10112; 11791; 13259] 9
    (Node (Node (Leaf 126) (Node (Leaf 1) (Leaf 304))) (Node (Node (Leaf 434) (Leaf 481)) (Node (Leaf 509) (Leaf 584))))
    [0; -12; -24; -36; -48; -49; -59; -62; -70; -75]
    [[18]; [17]; [14]; [13]; [10]; [9]; [7]; [5]; [3]; [0]; [19]; [16]; [15]; [12]; [11]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_11_6 : stable_from Central 11 6 83.
Proof.
  apply (exact_value _ _ _ _ true [72; 293; 478; 579; 1289; 2678; 4148; 5714; 7227; 8774; 10503; 12108; 14049; 15612] 10
    (Node (Node (Leaf 59) (Node (Leaf 1) (Leaf 309))) (Node (Node (Leaf 701) (Leaf 753)) (Node (Leaf 834) (Leaf 891))))
    [0; -12; -24; -36; -48; -60; -61; -71; -74; -82; -87]
    [[20]; [19]; [16]; [15]; [12]; [11]; [9]; [7]; [5]; [3]; [0]; [21]; [18]; [17]; [14]; [13]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_12_6 : stable_from Central 12 6 96.
Proof.
  apply (exact_value _ _ _ _ true [75; 194; 293; 522; 1285; 2651; 4142; 5776; 7418; 9032; 10716; 12426; 14333; 16200;
   17963] 10
    (Node (Node (Leaf 1) (Leaf 224)) (Node (Node (Leaf 493) (Leaf 683)) (Node (Leaf 994) (Leaf 1139))))
    [0; -7; -20; -33; -46; -59; -71; -73; -83; -87; -95; -101]
    [[22]; [21]; [18]; [17]; [14]; [13]; [0]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_13_6 : stable_from Central 13 6 110.
Proof.
  apply (exact_value _ _ _ _ true [76; 76; 133; 410; 1280; 2460; 4031; 5695; 7365; 9060; 10707; 12575; 14477; 16380;
   18541; 20384] 11
    (Node (Node (Leaf 1) (Leaf 292)) (Node (Node (Leaf 953) (Leaf 1023)) (Node (Leaf 1227) (Leaf 1605))))
    [0; -13; -27; -41; -55; -69; -82; -84; -95; -99; -108; -114; -115]
    [[24]; [22]; [21]; [18]; [17]; [14]; [13]; [0]; [24]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [9]; [7]; [5]; [3];
   [0]; [25]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_14_6 : stable_from Central 14 6 124.
Proof.
  apply (exact_value _ _ _ _ true [75; 72; 74; 199; 1287; 2290; 3807; 5428; 7176; 8934; 10670; 12470; 14519; 16347;
   18615; 20634; 22796] 12
    (Node (Node (Leaf 1) (Leaf 257)) (Node (Node (Leaf 699) (Leaf 918)) (Node (Leaf 1331) (Leaf 1486))))
    [0; -13; -27; -41; -55; -69; -83; -96; -98; -109; -113; -122; -128; -129]
    [[26]; [24]; [23]; [20]; [19]; [16]; [15]; [0]; [26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [11]; [9]; [7]; [5];
   [3]; [0]; [27]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_15_6 : stable_from Central 15 6 138.
Proof.
  apply (exact_value _ _ _ _ true [72; 70; 74; 131; 1301; 2298; 3747; 5414; 7220; 9019; 11012; 12699; 14922; 16769;
   19087; 21104; 23655; 25856] 12
    (Node (Node (Leaf 171) (Node (Leaf 1) (Leaf 639))) (Node (Node (Leaf 786) (Node (Node (Leaf 435) (Leaf 877)) (Node
   (Leaf 717) (Leaf 1159)))) (Node (Node (Node (Leaf 1049) (Leaf 1235)) (Node (Node (Leaf 818) (Leaf 1234)) (Node (Leaf
   1004) (Leaf 1420)))) (Node (Node (Node (Leaf 1493) (Leaf 1653)) (Node (Leaf 1423) (Leaf 1583))) (Node (Node (Leaf
   1650) (Leaf 1554)) (Node (Leaf 1839) (Leaf 1738)))))))
    [0; -10; -26; -42; -58; -74; -89; -91; -104; -108; -119; -125; -134; -142; -143]
    [[28]; [27]; [0]; [29]; [26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [1]; [28]; [27]; [24]; [23]; [20]; [19];
   [16]; [15]; [12]; [11]; [9]; [7]; [5]; [3]; [0]; [29]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_16_6 : stable_from Central 16 6 154.
Proof.
  apply (exact_value _ _ _ _ true [69; 70; 75; 131; 1317; 2357; 3763; 5427; 7287; 9204; 11227; 13114; 15303; 17257;
   19643; 21680; 24244; 26487; 28971] 13
    (Node (Node (Leaf 204) (Node (Leaf 26) (Leaf 467))) (Node (Node (Leaf 683) (Node (Node (Leaf 68) (Node (Leaf 1)
   (Leaf 533))) (Node (Node (Leaf 80) (Leaf 612)) (Node (Leaf 545) (Leaf 1077))))) (Node (Node (Node (Leaf 1030) (Node
   (Leaf 963) (Leaf 1239))) (Node (Node (Leaf 786) (Leaf 1062)) (Node (Leaf 995) (Leaf 1271)))) (Node (Node (Node (Leaf
   1310) (Leaf 1330)) (Node (Leaf 1263) (Leaf 1283))) (Node (Node (Leaf 1599) (Leaf 1363)) (Node (Leaf 1542) (Leaf
   1711)))))))
    [0; -10; -26; -42; -58; -74; -90; -105; -107; -120; -124; -135; -141; -150; -158; -159]
    [[30]; [29]; [0]; [31]; [28]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [1]; [30]; [29]; [26]; [25]; [22]; [21];
   [18]; [17]; [14]; [13]; [11]; [9]; [7]; [5]; [3]; [0]; [31]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Definition everything := (central_3_6, central_4_6, central_5_6, central_6_6, central_7_6, central_8_6, central_9_6,
   central_10_6, central_11_6, central_12_6, central_13_6, central_14_6, central_15_6, central_16_6).
Print Assumptions everything.
