(* Written by `cargo xtask proofs`.

   Exact values of K(n, l). The checker gets the product's potential (whether probes coast, the weights, how far the
   charges go, and the tree), and then its cycle for K - 1 (the first state, and the steps). *)
Require Import ExactValue.

Theorem central_3_1 : stable_from Central 3 1 4.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -2; -4]
    [[5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_4_1 : stable_from Central 4 1 7.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -3; -6; -7]
    [[6]; [5]; [3]; [0]; [7]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_5_1 : stable_from Central 5 1 11.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -2; -6; -9; -11]
    [[9]; [0]; [8]; [7]; [0]; [9]; [6]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_6_1 : stable_from Central 6 1 15.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -2; -6; -10; -13; -15]
    [[11]; [0]; [10]; [9]; [0]; [11]; [8]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_7_1 : stable_from Central 7 1 20.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -3; -8; -13; -17; -19; -20]
    [[12]; [10]; [9]; [0]; [13]; [0]; [12]; [11]; [8]; [7]; [5]; [3]; [0]; [13]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_8_1 : stable_from Central 8 1 26.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -5; -11; -17; -18; -22; -25; -26]
    [[14]; [13]; [0]; [15]; [12]; [11]; [8]; [7]; [5]; [3]; [0]; [15]; [0]; [14]; [13]; [10]; [9]; [0]; [15]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_9_1 : stable_from Central 9 1 33.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -2; -9; -16; -22; -24; -28; -31; -33]
    [[17]; [0]; [16]; [15]; [0]; [17]; [14]; [13]; [10]; [9]; [0]; [17]; [0]; [16]; [15]; [0]; [17]; [14]; [12]; [11];
   [8]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_10_1 : stable_from Central 10 1 41.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -5; -13; -21; -28; -30; -35; -36; -39; -41]
    [[19]; [0]; [18]; [17]; [14]; [13]; [10]; [9]; [0]; [19]; [0]; [18]; [16]; [15]; [12]; [11]; [8]; [7]; [5]; [3];
   [0]; [19]; [0]; [18]; [17]; [0]; [19]; [16]; [15]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_11_1 : stable_from Central 11 1 49.
Proof.
  apply (exact_value _ _ _ _ false [292; 801; 1498; 2282; 3362; 4290; 5458; 6547; 7511] 0
    (Leaf 1)
    [0; -5; -13; -21; -29; -36; -38; -43; -44; -47; -49]
    [[21]; [0]; [20]; [19]; [16]; [15]; [12]; [11]; [0]; [21]; [0]; [20]; [18]; [17]; [14]; [13]; [10]; [9]; [7]; [5];
   [3]; [0]; [21]; [0]; [20]; [19]; [0]; [21]; [18]; [17]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_12_1 : stable_from Central 12 1 58.
Proof.
  apply (exact_value _ _ _ _ false [291; 820; 1504; 2288; 3371; 4411; 5610; 6718; 8139; 9215] 7
    (Node (Node (Leaf 133) (Node (Leaf 1) (Leaf 322))) (Node (Node (Leaf 575) (Leaf 640)) (Node (Leaf 611) (Leaf 637))))
    [0; -8; -17; -26; -35; -36; -43; -46; -51; -53; -56; -58]
    [[23]; [0]; [22]; [21]; [18]; [17]; [14]; [13]; [10]; [9]; [7]; [5]; [3]; [0]; [23]; [0]; [22]; [21]; [0]; [23];
   [20]; [19]; [17]; [0]; [23]; [0]; [22]; [21]; [0]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_3_2 : stable_from Central 3 2 5.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -3; -6]
    [[5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_4_2 : stable_from Central 4 2 9.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -4; -8; -9]
    [[6]; [5]; [3]; [0]; [7]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_5_2 : stable_from Central 5 2 13.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -4; -8; -12; -13]
    [[8]; [7]; [5]; [3]; [0]; [9]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_6_2 : stable_from Central 6 2 18.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -3; -8; -13; -17; -19]
    [[10]; [9]; [0]; [11]; [8]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_7_2 : stable_from Central 7 2 24.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -5; -11; -17; -18; -22; -25]
    [[13]; [1]; [12]; [11]; [8]; [7]; [5]; [3]; [0]; [13]; [10]; [9]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_8_2 : stable_from Central 8 2 31.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -7; -14; -21; -22; -27; -30; -31]
    [[14]; [12]; [11]; [8]; [7]; [5]; [3]; [0]; [15]; [0]; [14]; [13]; [10]; [9]; [0]; [15]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_9_2 : stable_from Central 9 2 39.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -5; -13; -21; -28; -30; -35; -39; -40]
    [[16]; [15]; [0]; [17]; [14]; [13]; [10]; [9]; [0]; [16]; [15]; [12]; [11]; [8]; [7]; [5]; [3]; [0]; [17]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_10_2 : stable_from Central 10 2 47.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -5; -13; -21; -29; -36; -38; -43; -47; -48]
    [[18]; [17]; [0]; [19]; [16]; [15]; [12]; [11]; [0]; [18]; [17]; [14]; [13]; [10]; [9]; [7]; [5]; [3]; [0]; [19];
   [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_11_2 : stable_from Central 11 2 56.
Proof.
  apply (exact_value _ _ _ _ false [562; 1249; 2013; 3112; 4137; 5348; 6449; 7877; 8954] 7
    (Node (Node (Leaf 144) (Node (Leaf 1) (Leaf 325))) (Node (Node (Leaf 554) (Leaf 622)) (Node (Leaf 586) (Leaf 614))))
    [0; -8; -17; -26; -35; -43; -45; -51; -52; -56; -57]
    [[20]; [19]; [16]; [15]; [12]; [11]; [0]; [21]; [18]; [17]; [14]; [13]; [10]; [9]; [7]; [5]; [3]; [0]; [21]; [0];
   [20]; [19]; [17]; [0]; [21]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_12_2 : stable_from Central 12 2 66.
Proof.
  apply (exact_value _ _ _ _ false [564; 1274; 2018; 3110; 4288; 5478; 6669; 8082; 9447; 10641] 8
    (Node (Node (Leaf 402) (Node (Leaf 1) (Leaf 436))) (Node (Node (Leaf 508) (Leaf 687)) (Node (Leaf 800) (Leaf 723))))
    [0; -3; -13; -23; -33; -42; -44; -51; -55; -60; -64; -67]
    [[23]; [0]; [22]; [21]; [0]; [23]; [20]; [19]; [0]; [22]; [21]; [18]; [16]; [15]; [12]; [11]; [0]; [23]; [20]; [18];
   [17]; [14]; [13]; [10]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_13_2 : stable_from Central 13 2 76.
Proof.
  apply (exact_value _ _ _ _ false [559; 1289; 2034; 3097; 4312; 5661; 6876; 8405; 9738; 11447; 12741] 8
    (Node (Node (Leaf 119) (Node (Leaf 1) (Leaf 329))) (Node (Node (Leaf 599) (Leaf 671)) (Node (Leaf 786) (Leaf
   1010))))
    [0; -11; -23; -35; -36; -46; -49; -57; -62; -68; -70; -74; -77]
    [[25]; [1]; [24]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [8]; [7]; [5]; [3]; [0]; [25]; [0]; [24]; [22]; [21];
   [0]; [25]; [0]; [24]; [23]; [20]; [19]; [0]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [10]; [9]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_14_2 : stable_from Central 14 2 88.
Proof.
  apply (exact_value _ _ _ _ false [553; 1306; 2069; 3082; 4317; 5758; 7107; 8604; 10078; 11726; 13353; 14835] 9
    (Node (Node (Leaf 153) (Node (Leaf 1) (Leaf 358))) (Node (Node (Leaf 418) (Leaf 519)) (Node (Leaf 620) (Leaf 571))))
    [0; -11; -23; -35; -47; -48; -58; -61; -69; -74; -80; -82; -86; -89]
    [[27]; [1]; [26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [10]; [9]; [7]; [5]; [3]; [0]; [27]; [0]; [26]; [24];
   [23]; [0]; [27]; [0]; [26]; [25]; [22]; [21]; [0]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_15_2 : stable_from Central 15 2 100.
Proof.
  apply (exact_value _ _ _ _ false [550; 1309; 2104; 3066; 4277; 5787; 7248; 8829; 10292; 12066; 13638; 15624; 17172] 10
    (Node (Node (Leaf 110) (Node (Leaf 1) (Leaf 377))) (Node (Node (Leaf 891) (Leaf 982)) (Node (Leaf 1150) (Leaf
   1342))))
    [0; -11; -23; -35; -47; -59; -60; -70; -73; -81; -86; -92; -94; -98; -101]
    [[29]; [1]; [28]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [9]; [7]; [5]; [3]; [0]; [29]; [0]; [28];
   [26]; [25]; [0]; [29]; [0]; [28]; [27]; [24]; [23]; [0]; [29]; [26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_16_2 : stable_from Central 16 2 112.
Proof.
  apply (exact_value _ _ _ _ false [553; 1299; 2162; 3087; 4232; 5768; 7311; 9027; 10457; 12328; 13959; 15961; 17750;
   19523] 10
    (Node (Node (Leaf 1) (Leaf 208)) (Node (Node (Leaf 674) (Leaf 756)) (Node (Leaf 1170) (Leaf 1328))))
    [0; -11; -23; -35; -47; -59; -71; -72; -82; -85; -93; -98; -104; -106; -110; -113]
    [[31]; [1]; [30]; [29]; [26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [11]; [9]; [7]; [5]; [3]; [0]; [31]; [0];
   [30]; [28]; [27]; [0]; [31]; [0]; [30]; [29]; [26]; [25]; [0]; [31]; [28]; [27]; [24]; [23]; [20]; [19]; [16]; [15];
   [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_17_2 : stable_from Central 17 2 126.
Proof.
  apply (exact_value _ _ _ _ false [552; 1300; 2206; 3128; 4210; 5737; 7317; 9109; 10712; 12546; 14287; 16331; 18127;
   20386; 22228] 11
    (Node (Node (Leaf 56) (Node (Leaf 1) (Leaf 312))) (Node (Node (Leaf 656) (Leaf 711)) (Node (Leaf 971) (Leaf 1240))))
    [0; -8; -22; -36; -50; -64; -77; -79; -90; -94; -103; -109; -116; -117; -122; -126; -127]
    [[32]; [31]; [0]; [33]; [30]; [29]; [26]; [25]; [0]; [32]; [31]; [28]; [27]; [24]; [22]; [21]; [18]; [17]; [14];
   [13]; [0]; [33]; [1]; [32]; [30]; [29]; [26]; [24]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [9]; [7]; [5]; [3];
   [0]; [33]; [0]; [32]; [31]; [28]; [27]; [0]; [33]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_18_2 : stable_from Central 18 2 140.
Proof.
  apply (exact_value _ _ _ _ false [553; 1305; 2241; 3178; 4211; 5725; 7307; 9256; 10907; 12889; 14528; 16736; 18489;
   20822; 22786; 24870] 12
    (Node (Node (Leaf 177) (Leaf 443)) (Node (Node (Leaf 585) (Node (Node (Leaf 8) (Node (Leaf 20) (Leaf 483))) (Node
   (Node (Leaf 1) (Leaf 464)) (Node (Leaf 476) (Leaf 939))))) (Node (Node (Node (Leaf 747) (Node (Leaf 759) (Leaf 966)))
   (Node (Node (Leaf 484) (Leaf 691)) (Node (Leaf 703) (Leaf 910)))) (Node (Node (Node (Leaf 1014) (Leaf 965)) (Node
   (Leaf 977) (Leaf 928))) (Node (Node (Leaf 1124) (Leaf 819)) (Node (Leaf 893) (Leaf 893)))))))
    [0; -5; -21; -37; -53; -68; -70; -83; -87; -98; -104; -113; -121; -128; -131; -136; -140; -141]
    [[34]; [33]; [0]; [35]; [32]; [31]; [28]; [27]; [0]; [34]; [33]; [0]; [35]; [32]; [30]; [29]; [26]; [25]; [0]; [34];
   [33]; [0]; [35]; [32]; [31]; [28]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [0]; [34]; [33]; [30]; [29];
   [26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [10]; [9]; [7]; [5]; [3]; [0]; [35]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_19_2 : stable_from Central 19 2 156.
Proof.
  apply (exact_value _ _ _ _ false [560; 1317; 2238; 3269; 4273; 5760; 7349; 9340; 11084; 13188; 14872; 17067; 18957;
   21249; 23293; 25829; 27952] 12
    (Node (Node (Leaf 1) (Node (Leaf 114) (Leaf 573))) (Node (Node (Node (Leaf 687) (Leaf 954)) (Node (Leaf 857) (Leaf
   1124))) (Node (Node (Leaf 1120) (Node (Node (Leaf 657) (Leaf 965)) (Node (Leaf 874) (Leaf 1182)))) (Node (Node (Node
   (Leaf 1238) (Leaf 1290)) (Node (Leaf 1199) (Leaf 1251))) (Node (Node (Leaf 1369) (Leaf 1165)) (Node (Leaf 1442) (Leaf
   1201)))))))
    [0; -5; -21; -37; -53; -69; -84; -86; -99; -103; -114; -120; -129; -137; -144; -147; -152; -156; -157]
    [[36]; [35]; [0]; [37]; [34]; [33]; [30]; [29]; [0]; [36]; [35]; [0]; [37]; [34]; [32]; [31]; [28]; [27]; [0]; [36];
   [35]; [0]; [37]; [34]; [33]; [30]; [29]; [26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [0]; [36]; [35]; [32]; [31];
   [28]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [9]; [7]; [5]; [3]; [0]; [37]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_20_2 : stable_from Central 20 2 172.
Proof.
  apply (exact_value _ _ _ _ false [562; 1307; 2196; 3309; 4347; 5712; 7367; 9275; 11224; 13305; 15162; 17361; 19282;
   21714; 23745; 26333; 28546; 31083] 13
    (Node (Node (Leaf 1) (Node (Leaf 100) (Leaf 501))) (Node (Node (Node (Leaf 591) (Leaf 846)) (Node (Node (Leaf 184)
   (Leaf 672)) (Node (Node (Leaf 183) (Leaf 735)) (Leaf 1223)))) (Node (Node (Node (Leaf 1323) (Node (Leaf 1259) (Leaf
   1555))) (Node (Node (Leaf 1066) (Leaf 1362)) (Node (Leaf 1298) (Leaf 1594)))) (Node (Node (Node (Leaf 1724) (Leaf
   1764)) (Node (Leaf 1700) (Leaf 1740))) (Node (Node (Leaf 2009) (Leaf 1793)) (Node (Leaf 2173) (Leaf 2345)))))))
    [0; -5; -21; -37; -53; -69; -85; -100; -102; -115; -119; -130; -136; -145; -153; -160; -163; -168; -172; -173]
    [[38]; [37]; [0]; [39]; [36]; [35]; [32]; [31]; [0]; [38]; [37]; [0]; [39]; [36]; [34]; [33]; [30]; [29]; [0]; [38];
   [37]; [0]; [39]; [36]; [35]; [32]; [31]; [28]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [0]; [38]; [37]; [34]; [33];
   [30]; [29]; [26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [11]; [9]; [7]; [5]; [3]; [0]; [39]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_3_3 : stable_from Central 3 3 6.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -4; -8]
    [[5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_4_3 : stable_from Central 4 3 10.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -4; -8; -12]
    [[7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_5_3 : stable_from Central 5 3 15.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -5; -10; -15; -16]
    [[8]; [7]; [5]; [3]; [0]; [9]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_6_3 : stable_from Central 6 3 21.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -4; -10; -16; -21; -23]
    [[10]; [9]; [0]; [11]; [8]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_7_3 : stable_from Central 7 3 28.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -7; -14; -21; -22; -27; -30]
    [[12]; [11]; [8]; [7]; [5]; [3]; [0]; [13]; [10]; [9]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_8_3 : stable_from Central 8 3 36.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -4; -12; -20; -27; -29; -34; -38]
    [[15]; [0]; [14]; [13]; [10]; [9]; [0]; [15]; [12]; [11]; [8]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_9_3 : stable_from Central 9 3 44.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -4; -12; -20; -28; -35; -37; -42; -46]
    [[17]; [0]; [16]; [15]; [12]; [11]; [0]; [17]; [14]; [13]; [10]; [9]; [7]; [5]; [3]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_10_3 : stable_from Central 10 3 53.
Proof.
  apply (exact_value _ _ _ _ true [59; 564; 1244; 2029; 3111; 4149; 5343; 6455; 7870; 8921] 7
    (Node (Node (Leaf 140) (Node (Leaf 1) (Leaf 323))) (Node (Node (Leaf 583) (Leaf 655)) (Node (Leaf 631) (Leaf 653))))
    [0; -7; -16; -25; -34; -42; -44; -50; -51; -55]
    [[19]; [16]; [15]; [12]; [11]; [1]; [18]; [17]; [14]; [13]; [10]; [9]; [7]; [5]; [3]; [0]; [19]; [17]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_11_3 : stable_from Central 11 3 63.
Proof.
  apply (exact_value _ _ _ _ true [64; 564; 1272; 2029; 3111; 4295; 5475; 6672; 8079; 9448; 10641] 8
    (Node (Node (Leaf 410) (Node (Leaf 1) (Leaf 440))) (Node (Node (Leaf 518) (Leaf 701)) (Node (Leaf 824) (Leaf 751))))
    [0; -10; -20; -30; -40; -41; -49; -52; -58; -62; -64]
    [[20]; [18]; [17]; [14]; [13]; [10]; [9]; [7]; [5]; [3]; [0]; [21]; [0]; [20]; [19]; [0]; [21]; [18]; [16]; [15];
   [12]; [11]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem central_12_3 : stable_from Central 12 3 73.
Proof.
  apply (exact_value _ _ _ _ true [72; 560; 1288; 2039; 3097; 4314; 5657; 6876; 8401; 9735; 11442; 12742] 8
    (Node (Node (Leaf 116) (Node (Leaf 1) (Leaf 329))) (Node (Node (Leaf 602) (Leaf 674)) (Node (Leaf 790) (Leaf
   1016))))
    [0; -10; -22; -34; -45; -47; -56; -60; -67; -68; -73; -75]
    [[22]; [21]; [18]; [17]; [14]; [13]; [10]; [9]; [0]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [8]; [7]; [5]; [3];
   [0]; [22]; [21]; [0]; [23]; [20]; [19]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_3_1 : stable_from Distributed 3 1 5.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -2; -4]
    [[0; 3; 5]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_4_1 : stable_from Distributed 4 1 8.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -3; -6; -7]
    [[0; 3; 5; 6]; [0]; [7]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_5_1 : stable_from Distributed 5 1 12.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -3; -7; -10; -12]
    [[9]; [0]; [8]; [7]; [0; 3; 5; 6; 9]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_6_1 : stable_from Distributed 6 1 16.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -3; -7; -11; -14; -16]
    [[11]; [0]; [10]; [9]; [0; 3; 5; 7; 8; 11]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_7_1 : stable_from Distributed 7 1 21.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -4; -9; -14; -18; -20; -21]
    [[12]; [10]; [9]; [0]; [13]; [0; 3; 5; 7; 8; 11; 12]; [0]; [13]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_8_1 : stable_from Distributed 8 1 27.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -6; -12; -18; -19; -23; -26; -27]
    [[14]; [13]; [0; 3; 5; 7; 8; 11; 12; 15]; [0]; [15]; [0]; [14]; [13]; [10]; [9]; [0]; [15]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_9_1 : stable_from Distributed 9 1 34.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -3; -10; -17; -23; -25; -29; -32; -34]
    [[17]; [0]; [16]; [15]; [0]; [17]; [14]; [13]; [10]; [9]; [0]; [17]; [0]; [16]; [15]; [0; 3; 5; 7; 8; 11; 12; 14;
   17]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_10_1 : stable_from Distributed 10 1 42.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -6; -14; -22; -29; -31; -36; -37; -40; -42]
    [[19]; [0]; [18]; [17]; [14]; [13]; [10]; [9]; [0]; [19]; [0; 3; 5; 7; 8; 11; 12; 15; 16; 18]; [0]; [19]; [0]; [18];
   [17]; [0]; [19]; [16]; [15]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_11_1 : stable_from Distributed 11 1 50.
Proof.
  apply (exact_value _ _ _ _ false [317; 550; 1058; 1759; 2548; 3621; 4555; 5720; 6811; 7781] 0
    (Leaf 1)
    [0; -6; -14; -22; -30; -37; -39; -44; -45; -48; -50]
    [[21]; [0]; [20]; [19]; [16]; [15]; [12]; [11]; [0]; [21]; [0; 3; 5; 7; 9; 10; 13; 14; 17; 18; 20]; [0]; [21]; [0];
   [20]; [19]; [0]; [21]; [18]; [17]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_12_1 : stable_from Distributed 12 1 59.
Proof.
  apply (exact_value _ _ _ _ false [320; 549; 1076; 1762; 2553; 3628; 4675; 5871; 6983; 8398; 9412] 7
    (Node (Node (Leaf 126) (Node (Leaf 1) (Leaf 318))) (Node (Node (Leaf 584) (Leaf 645)) (Node (Leaf 613) (Leaf 641))))
    [0; -9; -18; -27; -36; -37; -44; -47; -52; -54; -57; -59]
    [[23]; [0; 3; 5; 7; 9; 10; 13; 14; 17; 18; 21; 22]; [0]; [23]; [0]; [22]; [21]; [0]; [23]; [20]; [19]; [17]; [0];
   [23]; [0]; [22]; [21]; [0]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_3_2 : stable_from Distributed 3 2 7.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -3; -6]
    [[0; 3; 5]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_4_2 : stable_from Distributed 4 2 10.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -3; -6; -9]
    [[0; 3; 5; 7]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_5_2 : stable_from Distributed 5 2 15.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -5; -10; -14; -16]
    [[8]; [7]; [0; 3; 5; 6; 9]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_6_2 : stable_from Distributed 6 2 20.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -5; -10; -15; -19; -21]
    [[10]; [9]; [0; 3; 5; 7; 8; 11]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_7_2 : stable_from Distributed 7 2 26.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -6; -12; -18; -23; -25; -26]
    [[12]; [10]; [9]; [0; 3; 5; 7; 8; 11; 12]; [0]; [13]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_8_2 : stable_from Distributed 8 2 33.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -7; -15; -22; -24; -29; -33; -34]
    [[14]; [13]; [0]; [15]; [12]; [11]; [8]; [7]; [0; 3; 5; 6; 9; 10; 13; 14]; [0]; [15]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_9_2 : stable_from Distributed 9 2 41.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -7; -15; -23; -30; -32; -37; -41; -42]
    [[16]; [15]; [0]; [17]; [14]; [13]; [10]; [9]; [0; 3; 5; 7; 8; 11; 12; 15; 16]; [0]; [17]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_10_2 : stable_from Distributed 10 2 49.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -7; -15; -23; -31; -38; -40; -45; -49; -50]
    [[18]; [17]; [0]; [19]; [16]; [15]; [12]; [11]; [0; 3; 5; 7; 9; 10; 13; 14; 17; 18]; [0]; [19]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_11_2 : stable_from Distributed 11 2 58.
Proof.
  apply (exact_value _ _ _ _ false [549; 1048; 1604; 2399; 3603; 4589; 5859; 6926; 8392; 9396] 0
    (Leaf 1)
    [0; -9; -18; -27; -36; -44; -46; -52; -53; -57; -58]
    [[20]; [19]; [16]; [15]; [12]; [11]; [0; 3; 5; 7; 9; 10; 13; 14; 17; 18; 21]; [0]; [21]; [0]; [20]; [19]; [17]; [0];
   [21]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_12_2 : stable_from Distributed 12 2 68.
Proof.
  apply (exact_value _ _ _ _ false [553; 1062; 1612; 2379; 3613; 4668; 6029; 7135; 8635; 9925; 11083] 0
    (Leaf 1)
    [0; -5; -15; -25; -35; -44; -46; -53; -57; -62; -66; -69]
    [[23]; [0]; [22]; [21]; [0]; [23]; [20]; [19]; [0]; [22]; [21]; [18]; [16]; [15]; [12]; [11]; [0; 3; 5; 7; 9; 10;
   13; 14; 17; 18; 20; 23]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_13_2 : stable_from Distributed 13 2 78.
Proof.
  apply (exact_value _ _ _ _ false [566; 1057; 1717; 2467; 3606; 4770; 6183; 7355; 8937; 10225; 11966; 13261] 8
    (Node (Node (Leaf 117) (Node (Leaf 1) (Leaf 319))) (Node (Node (Leaf 491) (Leaf 553)) (Node (Leaf 619) (Leaf 713))))
    [0; -5; -15; -25; -35; -45; -54; -56; -63; -67; -72; -76; -79]
    [[25]; [0]; [24]; [23]; [0]; [25]; [22]; [21]; [0]; [24]; [23]; [20]; [18]; [17]; [14]; [13]; [0; 3; 5; 7; 9; 11;
   12; 15; 16; 19; 20; 22; 25]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_14_2 : stable_from Distributed 14 2 90.
Proof.
  apply (exact_value _ _ _ _ false [570; 1044; 1748; 2510; 3569; 4792; 6267; 7588; 9115; 10552; 12213; 13821; 15380] 9
    (Node (Node (Leaf 136) (Node (Leaf 1) (Leaf 365))) (Node (Node (Leaf 386) (Leaf 494)) (Node (Leaf 561) (Leaf 551))))
    [0; -12; -24; -36; -48; -59; -61; -70; -74; -81; -82; -87; -89; -90]
    [[26]; [24]; [23]; [20]; [19]; [16]; [15]; [12]; [11]; [0; 3; 5; 7; 9; 10; 13; 14; 17; 18; 21; 22; 25; 26]; [0];
   [27]; [0]; [26]; [24]; [23]; [0]; [27]; [0]; [26]; [25]; [22]; [21]; [0]; [27]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_15_2 : stable_from Distributed 15 2 102.
Proof.
  apply (exact_value _ _ _ _ false [569; 1038; 1760; 2565; 3539; 4775; 6274; 7683; 9328; 10729; 12493; 14053; 16060;
   17608] 10
    (Node (Node (Leaf 160) (Node (Leaf 1) (Leaf 420))) (Node (Node (Leaf 781) (Leaf 944)) (Node (Leaf 931) (Leaf
   1033))))
    [0; -12; -24; -36; -48; -60; -71; -73; -82; -86; -93; -94; -99; -101; -102]
    [[28]; [26]; [25]; [22]; [21]; [18]; [17]; [14]; [13]; [0; 3; 5; 7; 9; 11; 12; 15; 16; 19; 20; 23; 24; 27; 28]; [0];
   [29]; [0]; [28]; [26]; [25]; [0]; [29]; [0]; [28]; [27]; [24]; [23]; [0]; [29]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_16_2 : stable_from Distributed 16 2 114.
Proof.
  apply (exact_value _ _ _ _ false [568; 1046; 1745; 2613; 3577; 4720; 6247; 7764; 9470; 10899; 12760; 14351; 16388;
   18154; 19913] 10
    (Node (Node (Leaf 177) (Node (Leaf 1) (Leaf 389))) (Node (Node (Leaf 650) (Leaf 782)) (Node (Leaf 1080) (Leaf
   1097))))
    [0; -12; -24; -36; -48; -60; -72; -83; -85; -94; -98; -105; -106; -111; -113; -114]
    [[30]; [28]; [27]; [24]; [23]; [20]; [19]; [16]; [15]; [0; 3; 5; 7; 9; 11; 13; 14; 17; 18; 21; 22; 25; 26; 29; 30];
   [0]; [31]; [0]; [30]; [28]; [27]; [0]; [31]; [0]; [30]; [29]; [26]; [25]; [0]; [31]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_3_3 : stable_from Distributed 3 3 9.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -4; -8]
    [[0; 3; 5]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_4_3 : stable_from Distributed 4 3 13.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -4; -8; -12]
    [[0; 3; 5; 7]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_5_3 : stable_from Distributed 5 3 18.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -6; -12; -17; -19]
    [[8]; [7]; [0; 3; 5; 6; 9]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_6_3 : stable_from Distributed 6 3 24.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -6; -12; -18; -23; -25]
    [[10]; [9]; [0; 3; 5; 7; 8; 11]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_7_3 : stable_from Distributed 7 3 31.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -7; -14; -21; -22; -27; -30]
    [[0; 3; 5; 7; 8; 11; 12]; [0]; [13]; [10]; [9]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_8_3 : stable_from Distributed 8 3 38.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -7; -14; -21; -28; -29; -34; -37]
    [[0; 3; 5; 7; 9; 10; 13; 14]; [0]; [15]; [12]; [11]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_9_3 : stable_from Distributed 9 3 46.
Proof.
  apply (exact_value _ _ _ _ true [] 0
    (Leaf 1)
    [0; -6; -14; -22; -30; -37; -39; -44; -48]
    [[17]; [1]; [16]; [15]; [12]; [11]; [0; 3; 5; 7; 9; 10; 13; 14; 17]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_10_3 : stable_from Distributed 10 3 55.
Proof.
  apply (exact_value _ _ _ _ true [74; 550; 1298; 1932; 2635; 3764; 4749; 6033; 7105; 8568; 9621] 7
    (Node (Node (Leaf 88) (Node (Leaf 1) (Leaf 292))) (Node (Node (Leaf 475) (Leaf 510)) (Node (Leaf 476) (Leaf 458))))
    [0; -9; -18; -27; -36; -44; -46; -52; -53; -57]
    [[19]; [16]; [15]; [12]; [11]; [0; 3; 5; 7; 9; 10; 13; 14; 17; 18]; [0]; [19]; [17]; [0]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_11_3 : stable_from Distributed 11 3 65.
Proof.
  apply (exact_value _ _ _ _ true [74; 553; 1318; 1988; 2663; 3837; 4932; 6276; 7417; 8871; 10202; 11369] 8
    (Node (Node (Leaf 112) (Node (Leaf 1) (Leaf 332))) (Node (Node (Leaf 370) (Leaf 445)) (Node (Leaf 512) (Leaf 438))))
    [0; -10; -20; -30; -40; -41; -49; -52; -58; -60; -64]
    [[0; 3; 5; 7; 9; 10; 13; 14; 17; 18; 21]; [0]; [20]; [19]; [17]; [0]; [21]; [19]; [16]; [15]; [12]; [11]]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem distributed_12_3 : stable_from Distributed 12 3 76.
Proof.
  apply (exact_value _ _ _ _ true [75; 556; 1311; 2005; 2767; 3838; 5053; 6428; 7643; 9141; 10492; 12199; 13423] 8
    (Node (Node (Leaf 137) (Node (Leaf 1) (Leaf 360))) (Node (Node (Leaf 585) (Leaf 688)) (Node (Leaf 734) (Leaf 878))))
    [0; -12; -24; -36; -47; -49; -58; -62; -69; -70; -75; -77]
    [[22]; [21]; [18]; [17]; [14]; [13]; [10]; [9]; [0; 3; 5; 7; 8; 11; 12; 15; 16; 19; 20; 23]; [0]; [22]; [21]; [0];
   [23]; [20]; [19]; [1]]).
  vm_cast_no_check (eq_refl true).
Qed.

Definition everything := (central_3_1, central_4_1, central_5_1, central_6_1, central_7_1, central_8_1, central_9_1,
   central_10_1, central_11_1, central_12_1, central_3_2, central_4_2, central_5_2, central_6_2, central_7_2,
   central_8_2, central_9_2, central_10_2, central_11_2, central_12_2, central_13_2, central_14_2, central_15_2,
   central_16_2, central_17_2, central_18_2, central_19_2, central_20_2, central_3_3, central_4_3, central_5_3,
   central_6_3, central_7_3, central_8_3, central_9_3, central_10_3, central_11_3, central_12_3, distributed_3_1,
   distributed_4_1, distributed_5_1, distributed_6_1, distributed_7_1, distributed_8_1, distributed_9_1,
   distributed_10_1, distributed_11_1, distributed_12_1, distributed_3_2, distributed_4_2, distributed_5_2,
   distributed_6_2, distributed_7_2, distributed_8_2, distributed_9_2, distributed_10_2, distributed_11_2,
   distributed_12_2, distributed_13_2, distributed_14_2, distributed_15_2, distributed_16_2, distributed_3_3,
   distributed_4_3, distributed_5_3, distributed_6_3, distributed_7_3, distributed_8_3, distributed_9_3,
   distributed_10_3, distributed_11_3, distributed_12_3).
Print Assumptions everything.
