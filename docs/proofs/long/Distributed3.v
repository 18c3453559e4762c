(* Written by `cargo xtask proofs`.

   Exact values of K(n, l). The checker gets the product's potential (whether probes coast, the weights, how far the
   charges go, and the tree), and then its cycle for K - 1 (the first state, and the steps). *)
Require Import ExactValue.

Theorem distributed_13_3 : stable_from Distributed 13 3 88.
Proof.
  apply (exact_value _ _ _ _ true [75; 550; 1302; 2031; 2816; 3830; 5078; 6536; 7881; 9359; 10846; 12504; 14116; 15616]
   9
    (Node (Node (Leaf 288) (Node (Leaf 1) (Leaf 364))) (Node (Node (Leaf 380) (Leaf 487)) (Node (Leaf 554) (Leaf 529))))
    [0; -12; -24; -36; -48; -59; -61; -70; -74; -81; -82; -87; -89]
    [[24]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [0; 3; 5; 7; 9; 10; 13; 14; 17; 18; 21; 22; 25]; [0]; [24]; [23];
   [0]; [25]; [22]; [21]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_14_3 : stable_from Distributed 14 3 100.
Proof.
  apply (exact_value _ _ _ _ true [74; 548; 1300; 2046; 2848; 3808; 5061; 6571; 8058; 9597; 11093; 12868; 14430; 16412;
   17966] 10
    (Node (Node (Leaf 1) (Leaf 248)) (Node (Node (Leaf 688) (Leaf 745)) (Node (Leaf 833) (Leaf 984))))
    [0; -12; -24; -36; -48; -60; -71; -73; -82; -86; -93; -94; -99; -101]
    [[26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [0; 3; 5; 7; 9; 11; 12; 15; 16; 19; 20; 23; 24; 27]; [0]; [26];
   [25]; [0]; [27]; [24]; [23]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_15_3 : stable_from Distributed 15 3 112.
Proof.
  apply (exact_value _ _ _ _ true [72; 548; 1304; 2021; 2892; 3801; 5011; 6544; 8100; 9803; 11256; 13116; 14727; 16727;
   18512; 20325] 10
    (Node (Node (Leaf 1) (Leaf 230)) (Node (Node (Leaf 709) (Leaf 822)) (Node (Leaf 1096) (Leaf 1182))))
    [0; -12; -24; -36; -48; -60; -72; -83; -85; -94; -98; -105; -106; -111; -113]
    [[28]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [0; 3; 5; 7; 9; 11; 13; 14; 17; 18; 21; 22; 25; 26; 29]; [0]; [28];
   [27]; [0]; [29]; [26]; [25]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_16_3 : stable_from Distributed 16 3 126.
Proof.
  apply (exact_value _ _ _ _ true [71; 555; 1305; 2015; 2932; 3847; 4958; 6515; 8077; 9882; 11465; 13319; 15030; 17084;
   18856; 21133; 23053] 11
    (Node (Node (Leaf 62) (Node (Leaf 1) (Leaf 332))) (Node (Node (Leaf 785) (Leaf 860)) (Node (Leaf 1091) (Leaf
   1305))))
    [0; -10; -24; -38; -52; -66; -79; -81; -92; -96; -105; -111; -118; -119; -124; -128]
    [[31]; [0]; [30]; [29]; [26]; [25]; [0]; [31]; [28]; [27]; [24]; [22]; [21]; [18]; [17]; [14]; [13]; [0; 3; 5; 7; 9;
   11; 12; 15; 16; 19; 20; 23; 24; 26; 29; 30]; [0]; [31]; [28]; [27]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_17_3 : stable_from Distributed 17 3 140.
Proof.
  apply (exact_value _ _ _ _ true [72; 560; 1302; 2021; 2950; 3891; 4932; 6484; 8036; 9996; 11627; 13617; 15242; 17445;
   19164; 21518; 23465; 25692] 12
    (Node (Node (Leaf 1) (Node (Leaf 118) (Leaf 548))) (Node (Node (Node (Leaf 429) (Leaf 697)) (Node (Node (Leaf 128)
   (Node (Leaf 133) (Leaf 608))) (Node (Leaf 614) (Node (Leaf 620) (Leaf 1095))))) (Node (Node (Node (Leaf 910) (Node
   (Leaf 916) (Leaf 1135))) (Node (Node (Leaf 666) (Leaf 885)) (Node (Leaf 891) (Leaf 1110)))) (Node (Node (Node (Leaf
   1187) (Leaf 1150)) (Node (Leaf 1156) (Leaf 1119))) (Node (Node (Leaf 1313) (Leaf 1020)) (Node (Leaf 1079) (Leaf
   1093)))))))
    [0; -10; -24; -38; -52; -66; -80; -93; -95; -106; -110; -119; -125; -132; -133; -138; -142]
    [[33]; [0]; [32]; [31]; [28]; [27]; [0]; [33]; [30]; [29]; [26]; [24]; [23]; [20]; [19]; [16]; [15]; [0; 3; 5; 7; 9;
   11; 13; 14; 17; 18; 21; 22; 25; 26; 28; 31; 32]; [0]; [33]; [30]; [29]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_18_3 : stable_from Distributed 18 3 156.
Proof.
  apply (exact_value _ _ _ _ true [72; 559; 1308; 2026; 2886; 3921; 4933; 6429; 7994; 9989; 11672; 13827; 15464; 17693;
   19536; 21859; 23887; 26439; 28562] 12
    (Node (Node (Leaf 186) (Node (Leaf 1) (Leaf 583))) (Node (Node (Leaf 722) (Node (Node (Leaf 372) (Leaf 858)) (Node
   (Leaf 652) (Leaf 1138)))) (Node (Node (Node (Leaf 878) (Leaf 1108)) (Node (Node (Leaf 646) (Leaf 950)) (Node (Leaf
   876) (Leaf 1180)))) (Node (Node (Node (Leaf 1206) (Leaf 1254)) (Node (Leaf 1180) (Leaf 1228))) (Node (Node (Leaf
   1335) (Leaf 1127)) (Node (Leaf 1432) (Leaf 1211)))))))
    [0; -7; -23; -39; -55; -71; -86; -88; -101; -105; -116; -122; -131; -139; -146; -149; -154; -158]
    [[35]; [0]; [34]; [33]; [0]; [35]; [32]; [30]; [29]; [0]; [34]; [32]; [31]; [28]; [27]; [0]; [34]; [33]; [30]; [29];
   [26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [0; 3; 5; 7; 9; 11; 12; 15; 16; 19; 20; 23; 24; 27; 28; 31; 32; 35];
   [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_19_3 : stable_from Distributed 19 3 172.
Proof.
  apply (exact_value _ _ _ _ true [73; 566; 1313; 2018; 2856; 3949; 4994; 6391; 7990; 9936; 11829; 13947; 15764; 17995;
   19880; 22353; 24378; 26977; 29178; 31745] 13
    (Node (Node (Leaf 268) (Leaf 508)) (Node (Node (Leaf 769) (Node (Node (Leaf 69) (Node (Leaf 1) (Leaf 561))) (Node
   (Node (Leaf 63) (Leaf 623)) (Node (Leaf 555) (Leaf 1115))))) (Node (Node (Node (Leaf 1145) (Node (Leaf 1077) (Leaf
   1381))) (Node (Node (Leaf 883) (Leaf 1187)) (Node (Leaf 1119) (Leaf 1423)))) (Node (Node (Node (Leaf 1419) (Leaf
   1467)) (Node (Leaf 1399) (Leaf 1447))) (Node (Node (Leaf 1676) (Leaf 1468)) (Node (Leaf 1760) (Leaf 1862)))))))
    [0; -7; -23; -39; -55; -71; -87; -102; -104; -117; -121; -132; -138; -147; -155; -162; -165; -170; -174]
    [[37]; [0]; [36]; [35]; [0]; [37]; [34]; [32]; [31]; [0]; [36]; [34]; [33]; [30]; [29]; [0]; [36]; [35]; [32]; [31];
   [28]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [0; 3; 5; 7; 9; 11; 13; 14; 17; 18; 21; 22; 25; 26; 29; 30; 33; 34;
   37]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Definition everything := (distributed_13_3, distributed_14_3, distributed_15_3, distributed_16_3, distributed_17_3,
   distributed_18_3, distributed_19_3).
Print Assumptions everything.
