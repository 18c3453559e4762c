(* Written by `cargo xtask proofs`.

   Exact values of K(n, l). The checker gets the product's potential (whether probes coast, the weights, how far the
   charges go, and the tree), and then its cycle for K - 1 (the first state, and the steps). *)
Require Import ExactValue.

Theorem distributed_17_2 : stable_from Distributed 17 2 127.
Proof.
  apply (exact_value _ _ _ _ false [571; 1046; 1755; 2641; 3633; 4700; 6217; 7768; 9576; 11142; 12969; 14708; 16757;
   18560; 20809; 22650] 11
    (Node (Node (Leaf 264) (Node (Leaf 684) (Node (Leaf 462) (Leaf 992)))) (Node (Node (Node (Leaf 671) (Leaf 1155))
   (Node (Node (Node (Leaf 1) (Leaf 467)) (Node (Leaf 448) (Leaf 914))) (Node (Node (Leaf 485) (Leaf 951)) (Node (Leaf
   932) (Leaf 1398))))) (Node (Node (Node (Node (Leaf 1019) (Leaf 1229)) (Node (Leaf 1210) (Leaf 1420))) (Node (Node
   (Leaf 991) (Leaf 1201)) (Node (Leaf 1182) (Leaf 1392)))) (Node (Node (Node (Leaf 1584) (Leaf 1538)) (Node (Leaf 1519)
   (Leaf 1473))) (Node (Node (Leaf 1384) (Leaf 1082)) (Node (Leaf 1387) (Leaf 1358)))))))
    [0; -5; -18; -31; -44; -57; -70; -82; -84; -94; -98; -106; -112; -118; -121; -125; -128]
    [[33]; [0]; [32]; [31]; [28]; [27]; [25]; [0]; [33]; [0]; [32]; [31]; [0]; [33]; [30]; [29]; [0]; [32]; [31]; [28];
   [27]; [24]; [23]; [20]; [19]; [16]; [15]; [0; 3; 5; 7; 9; 11; 13; 14; 17; 18; 21; 22; 25; 26; 29; 30; 33]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_18_2 : stable_from Distributed 18 2 142.
Proof.
  apply (exact_value _ _ _ _ false [573; 1046; 1770; 2718; 3719; 4729; 6257; 7796; 9748; 11380; 13373; 14993; 17221;
   18978; 21303; 23276; 25474] 12
    (Node (Node (Leaf 1) (Leaf 271)) (Node (Node (Leaf 508) (Node (Node (Leaf 114) (Leaf 597)) (Leaf 845))) (Node (Node
   (Node (Leaf 638) (Leaf 865)) (Node (Node (Leaf 374) (Leaf 589)) (Node (Leaf 601) (Leaf 816)))) (Node (Node (Node
   (Leaf 868) (Leaf 827)) (Node (Leaf 839) (Leaf 798))) (Node (Node (Leaf 1048) (Leaf 751)) (Node (Leaf 766) (Leaf
   810)))))))
    [0; -7; -23; -39; -55; -70; -72; -85; -89; -100; -106; -115; -123; -130; -133; -138; -142; -143]
    [[34]; [33]; [0]; [35]; [32]; [31]; [28]; [27]; [0]; [34]; [33]; [0]; [35]; [32]; [30]; [29]; [26]; [25]; [0]; [34];
   [33]; [0]; [35]; [32]; [31]; [28]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [0; 3; 5; 7; 9; 10; 13; 14;
   17; 18; 21; 22; 25; 26; 29; 30; 33; 34]; [0]; [35]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_19_2 : stable_from Distributed 19 2 158.
Proof.
  apply (exact_value _ _ _ _ false [566; 1058; 1787; 2696; 3773; 4786; 6245; 7800; 9796; 11486; 13641; 15282; 17523;
   19380; 21692; 23723; 26278; 28349] 12
    (Node (Node (Leaf 1) (Node (Leaf 81) (Leaf 604))) (Node (Node (Node (Leaf 659) (Leaf 913)) (Node (Leaf 842) (Leaf
   1096))) (Node (Node (Leaf 1163) (Node (Node (Leaf 691) (Leaf 991)) (Node (Leaf 905) (Leaf 1205)))) (Node (Node (Node
   (Leaf 1234) (Leaf 1278)) (Node (Leaf 1192) (Leaf 1236))) (Node (Node (Leaf 1367) (Leaf 1155)) (Node (Leaf 1426) (Leaf
   1146)))))))
    [0; -7; -23; -39; -55; -71; -86; -88; -101; -105; -116; -122; -131; -139; -146; -149; -154; -158; -159]
    [[36]; [35]; [0]; [37]; [34]; [33]; [30]; [29]; [0]; [36]; [35]; [0]; [37]; [34]; [32]; [31]; [28]; [27]; [0]; [36];
   [35]; [0]; [37]; [34]; [33]; [30]; [29]; [26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [0; 3; 5; 7; 9; 11; 12; 15;
   16; 19; 20; 23; 24; 27; 28; 31; 32; 35; 36]; [0]; [37]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_20_2 : stable_from Distributed 20 2 174.
Proof.
  apply (exact_value _ _ _ _ false [563; 1064; 1778; 2630; 3801; 4861; 6190; 7796; 9729; 11635; 13761; 15575; 17818;
   19711; 22168; 24192; 26794; 28995; 31539] 13
    (Node (Node (Leaf 1) (Leaf 239)) (Node (Node (Leaf 737) (Node (Node (Leaf 350) (Leaf 822)) (Leaf 1080))) (Node (Node
   (Node (Leaf 1301) (Leaf 1517)) (Node (Node (Leaf 1047) (Leaf 1342)) (Node (Leaf 1263) (Leaf 1558)))) (Node (Node
   (Node (Leaf 1779) (Leaf 1818)) (Node (Leaf 1739) (Leaf 1778))) (Node (Node (Leaf 2096) (Leaf 1879)) (Node (Leaf 2309)
   (Leaf 2471)))))))
    [0; -7; -23; -39; -55; -71; -87; -102; -104; -117; -121; -132; -138; -147; -155; -162; -165; -170; -174; -175]
    [[38]; [37]; [0]; [39]; [36]; [35]; [32]; [31]; [0]; [38]; [37]; [0]; [39]; [36]; [34]; [33]; [30]; [29]; [0]; [38];
   [37]; [0]; [39]; [36]; [35]; [32]; [31]; [28]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [0; 3; 5; 7; 9; 11; 13; 14;
   17; 18; 21; 22; 25; 26; 29; 30; 33; 34; 37; 38]; [0]; [39]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Definition everything := (distributed_17_2, distributed_18_2, distributed_19_2, distributed_20_2).
Print Assumptions everything.
