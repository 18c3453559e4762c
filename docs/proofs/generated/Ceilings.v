(* Written by `cargo xtask proofs`.

   The product's upper bounds are those of the theorems. The last ones have the tiers that it has fitted to one ring. *)
Require Import TwoRings.

(* The lesser of the bound on a single probe and the ceiling theorem. *)
Definition last_hop d l := match d with Central => 0 | Distributed => l end.
Definition formula d n l :=
  Z.min (n + (n - 2) * l + (n - 2) * (n - 3) / 2 + last_hop d l) (ceiling d (Z.to_nat n) l).

(* What the product says with no time to search. A row is a demon, n, l and K. *)
Theorem formulas_agree : forallb (fun '(d, n, l, K) => K =? formula d n l)
  [(Central,3,1,4); (Distributed,3,1,5); (Central,3,2,5); (Distributed,3,2,7); (Central,3,3,6); (Distributed,3,3,9);
   (Central,3,8,11); (Distributed,3,8,19); (Central,3,40,43); (Distributed,3,40,83); (Central,4,1,7);
   (Distributed,4,1,8); (Central,4,2,9); (Distributed,4,2,11); (Central,4,3,11); (Distributed,4,3,14); (Central,4,8,21);
   (Distributed,4,8,29); (Central,4,40,85); (Distributed,4,40,125); (Central,5,1,11); (Distributed,5,1,12);
   (Central,5,2,14); (Distributed,5,2,16); (Central,5,3,17); (Distributed,5,3,20); (Central,5,8,32);
   (Distributed,5,8,40); (Central,5,40,128); (Distributed,5,40,168); (Central,6,1,16); (Distributed,6,1,17);
   (Central,6,2,20); (Distributed,6,2,22); (Central,6,3,24); (Distributed,6,3,27); (Central,6,8,44);
   (Distributed,6,8,52); (Central,6,40,172); (Distributed,6,40,212); (Central,7,1,22); (Distributed,7,1,23);
   (Central,7,2,27); (Distributed,7,2,29); (Central,7,3,32); (Distributed,7,3,35); (Central,7,8,57);
   (Distributed,7,8,65); (Central,7,40,217); (Distributed,7,40,257); (Central,8,1,29); (Distributed,8,1,30);
   (Central,8,2,35); (Distributed,8,2,37); (Central,8,3,41); (Distributed,8,3,44); (Central,8,8,71);
   (Distributed,8,8,79); (Central,8,40,263); (Distributed,8,40,303); (Central,9,1,37); (Distributed,9,1,38);
   (Central,9,2,44); (Distributed,9,2,46); (Central,9,3,49); (Distributed,9,3,52); (Central,9,8,86);
   (Distributed,9,8,94); (Central,9,40,310); (Distributed,9,40,350); (Central,10,1,46); (Distributed,10,1,47);
   (Central,10,2,52); (Distributed,10,2,54); (Central,10,3,59); (Distributed,10,3,62); (Central,10,8,102);
   (Distributed,10,8,110); (Central,10,40,358); (Distributed,10,40,398); (Central,11,1,54); (Distributed,11,1,55);
   (Central,11,2,62); (Distributed,11,2,64); (Central,11,3,69); (Distributed,11,3,72); (Central,11,8,117);
   (Distributed,11,8,125); (Central,11,40,407); (Distributed,11,40,447); (Central,12,1,64); (Distributed,12,1,65);
   (Central,12,2,72); (Distributed,12,2,74); (Central,12,3,81); (Distributed,12,3,84); (Central,12,8,126);
   (Distributed,12,8,134); (Central,12,40,457); (Distributed,12,40,497); (Central,13,1,74); (Distributed,13,1,75);
   (Central,13,2,84); (Distributed,13,2,86); (Central,13,3,93); (Distributed,13,3,96); (Central,13,8,142);
   (Distributed,13,8,150); (Central,13,40,508); (Distributed,13,40,548); (Central,14,1,86); (Distributed,14,1,87);
   (Central,14,2,96); (Distributed,14,2,98); (Central,14,3,105); (Distributed,14,3,108); (Central,14,8,159);
   (Distributed,14,8,167); (Central,14,40,560); (Distributed,14,40,600); (Central,15,1,98); (Distributed,15,1,99);
   (Central,15,2,108); (Distributed,15,2,110); (Central,15,3,119); (Distributed,15,3,122); (Central,15,8,170);
   (Distributed,15,8,178); (Central,15,40,613); (Distributed,15,40,653); (Central,16,1,110); (Distributed,16,1,111);
   (Central,16,2,122); (Distributed,16,2,124); (Central,16,3,134); (Distributed,16,3,137); (Central,16,8,188);
   (Distributed,16,8,196); (Central,16,40,667); (Distributed,16,40,707); (Central,17,1,124); (Distributed,17,1,125);
   (Central,17,2,137); (Distributed,17,2,139); (Central,17,3,149); (Distributed,17,3,152); (Central,17,8,208);
   (Distributed,17,8,216); (Central,17,40,722); (Distributed,17,40,762); (Central,18,1,139); (Distributed,18,1,140);
   (Central,18,2,152); (Distributed,18,2,154); (Central,18,3,165); (Distributed,18,3,168); (Central,18,8,228);
   (Distributed,18,8,236); (Central,18,40,778); (Distributed,18,40,818); (Central,19,1,154); (Distributed,19,1,155);
   (Central,19,2,168); (Distributed,19,2,170); (Central,19,3,182); (Distributed,19,3,185); (Central,19,8,249);
   (Distributed,19,8,257); (Central,19,40,835); (Distributed,19,40,875); (Central,20,1,170); (Distributed,20,1,171);
   (Central,20,2,185); (Distributed,20,2,187); (Central,20,3,200); (Distributed,20,3,203); (Central,20,8,271);
   (Distributed,20,8,279); (Central,20,40,893); (Distributed,20,40,933); (Central,21,1,187); (Distributed,21,1,188);
   (Central,21,2,203); (Distributed,21,2,205); (Central,21,3,218); (Distributed,21,3,221); (Central,21,8,293);
   (Distributed,21,8,301); (Central,21,40,952); (Distributed,21,40,992); (Central,22,1,205); (Distributed,22,1,206);
   (Central,22,2,221); (Distributed,22,2,223); (Central,22,3,238); (Distributed,22,3,241); (Central,22,8,317);
   (Distributed,22,8,325); (Central,22,40,1012); (Distributed,22,40,1052); (Central,23,1,223); (Distributed,23,1,224);
   (Central,23,2,241); (Distributed,23,2,243); (Central,23,3,258); (Distributed,23,3,261); (Central,23,8,341);
   (Distributed,23,8,349); (Central,23,40,1073); (Distributed,23,40,1113); (Central,24,1,243); (Distributed,24,1,244);
   (Central,24,2,261); (Distributed,24,2,263); (Central,24,3,279); (Distributed,24,3,282); (Central,24,8,366);
   (Distributed,24,8,374); (Central,24,40,1135); (Distributed,24,40,1175); (Central,25,1,263); (Distributed,25,1,264);
   (Central,25,2,282); (Distributed,25,2,284); (Central,25,3,301); (Distributed,25,3,304); (Central,25,8,392);
   (Distributed,25,8,400); (Central,25,40,1198); (Distributed,25,40,1238); (Central,26,1,284); (Distributed,26,1,285);
   (Central,26,2,304); (Distributed,26,2,306); (Central,26,3,323); (Distributed,26,3,326); (Central,26,8,419);
   (Distributed,26,8,427); (Central,26,40,1262); (Distributed,26,40,1302); (Central,27,1,306); (Distributed,27,1,307);
   (Central,27,2,326); (Distributed,27,2,328); (Central,27,3,347); (Distributed,27,3,350); (Central,27,8,446);
   (Distributed,27,8,454); (Central,27,40,1327); (Distributed,27,40,1367); (Central,28,1,328); (Distributed,28,1,329);
   (Central,28,2,350); (Distributed,28,2,352); (Central,28,3,371); (Distributed,28,3,374); (Central,28,8,475);
   (Distributed,28,8,483); (Central,28,40,1393); (Distributed,28,40,1433); (Central,29,1,352); (Distributed,29,1,353);
   (Central,29,2,374); (Distributed,29,2,376); (Central,29,3,396); (Distributed,29,3,399); (Central,29,8,504);
   (Distributed,29,8,512); (Central,29,40,1460); (Distributed,29,40,1500); (Central,100,50,7822);
   (Distributed,100,50,7872); (Central,1000,500,792554); (Distributed,1000,500,793054); (Central,1001,2,410153);
   (Distributed,1001,2,410155); (Central,5000,7,10233742); (Distributed,5000,7,10233749)] = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Theorem standard_tiers_agree : forallb (fun '(d, n, l, K) =>
  K =? Z.min (formula d n l) (ring_ceiling (Z.to_nat n) l (standard_tiers (n + l - 2)) + last_hop d l))
  [(Central,30,1,376); (Distributed,30,1,377); (Central,35,2,535); (Distributed,35,2,537); (Central,41,8,918);
   (Distributed,41,8,926); (Central,50,3,1093); (Distributed,50,3,1096)] = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Theorem two_rings_agree : at_most 200 2 15933 /\ at_most 1000 2 389555.
Proof. exact ring_ceilings. Qed.

(* Each exact value of the results lies between the stages and the formulas. *)
Theorem values_within_bounds : forallb (fun '(d, n, l, K) => (K <=? formula d n l) &&
  forallb (fun '(r, s) => if 2 ^ Z.of_nat s * (Z.of_nat r * l) <=? n - 2 + l
    then stages (Z.to_nat n) l (Z.of_nat r) s <? K else true) (list_prod (seq 1 40) (seq 0 6)))
  [(Central,3,1,4); (Central,3,2,5); (Central,3,3,6); (Central,3,4,7); (Central,3,5,8); (Central,3,6,9);
   (Central,3,7,10); (Central,3,8,11); (Central,4,1,7); (Central,4,2,9); (Central,4,3,10); (Central,4,4,12);
   (Central,4,5,14); (Central,4,6,16); (Central,4,7,18); (Central,4,8,20); (Central,5,1,11); (Central,5,2,13);
   (Central,5,3,15); (Central,5,4,17); (Central,5,5,20); (Central,5,6,23); (Central,5,7,26); (Central,5,8,29);
   (Central,6,1,15); (Central,6,2,18); (Central,6,3,21); (Central,6,4,24); (Central,6,5,27); (Central,6,6,30);
   (Central,6,7,34); (Central,6,8,38); (Central,7,1,20); (Central,7,2,24); (Central,7,3,28); (Central,7,4,32);
   (Central,7,5,35); (Central,7,6,39); (Central,7,7,43); (Central,7,8,47); (Central,8,1,26); (Central,8,2,31);
   (Central,8,3,36); (Central,8,4,40); (Central,8,5,44); (Central,8,6,48); (Central,8,7,53); (Central,8,8,58);
   (Central,9,1,33); (Central,9,2,39); (Central,9,3,44); (Central,9,4,49); (Central,9,5,54); (Central,9,6,59);
   (Central,9,7,64); (Central,9,8,69); (Central,10,1,41); (Central,10,2,47); (Central,10,3,53); (Central,10,4,59);
   (Central,10,5,65); (Central,10,6,71); (Central,10,7,76); (Central,10,8,82); (Central,11,1,49); (Central,11,2,56);
   (Central,11,3,63); (Central,11,4,69); (Central,11,5,77); (Central,11,6,83); (Central,11,7,89); (Central,11,8,95);
   (Central,12,1,58); (Central,12,2,66); (Central,12,3,73); (Central,12,4,81); (Central,12,5,89); (Central,12,6,96);
   (Central,12,7,103); (Central,12,8,110); (Central,13,1,68); (Central,13,2,76); (Central,13,3,85); (Central,13,4,93);
   (Central,13,5,101); (Central,13,6,110); (Central,13,7,118); (Central,13,8,126); (Central,14,1,78); (Central,14,2,88);
   (Central,14,3,97); (Central,14,4,105); (Central,14,5,114); (Central,14,6,124); (Central,14,7,134);
   (Central,14,8,142); (Central,15,1,90); (Central,15,2,100); (Central,15,3,109); (Central,15,4,119);
   (Central,15,5,128); (Central,15,6,138); (Central,15,7,150); (Central,15,8,159); (Central,16,1,102);
   (Central,16,2,112); (Central,16,3,123); (Central,16,4,133); (Central,16,5,144); (Central,16,6,154);
   (Central,16,7,166); (Central,16,8,177); (Central,17,1,114); (Central,17,2,126); (Central,17,3,137);
   (Central,17,4,149); (Central,17,5,160); (Central,17,6,170); (Central,17,7,182); (Central,17,8,195);
   (Central,18,1,128); (Central,18,2,140); (Central,18,3,153); (Central,18,4,165); (Central,18,5,176);
   (Central,18,6,188); (Central,18,7,199); (Central,18,8,213); (Central,19,1,142); (Central,19,2,156);
   (Central,19,3,169); (Central,19,4,181); (Central,19,5,193); (Central,19,6,206); (Central,19,7,219);
   (Central,19,8,231); (Central,20,1,158); (Central,20,2,172); (Central,20,3,185); (Central,20,4,198);
   (Central,20,5,211); (Central,20,6,224); (Central,20,7,239); (Central,20,8,251); (Central,21,1,174);
   (Central,21,2,188); (Central,21,3,202); (Central,21,4,216); (Central,21,5,230); (Central,21,6,244);
   (Central,22,1,190); (Central,22,2,205); (Central,22,3,220); (Central,22,4,235); (Central,22,5,250);
   (Central,23,1,207); (Central,23,2,223); (Central,23,3,239); (Central,23,4,255); (Central,24,1,225);
   (Central,24,2,242); (Central,24,3,259); (Central,24,4,275); (Central,25,1,244); (Central,25,2,262);
   (Central,26,1,264); (Central,26,2,282); (Central,27,2,302); (Central,28,2,324); (Central,29,2,346);
   (Central,30,2,369); (Central,31,2,395); (Central,32,2,421); (Central,33,2,447); (Central,34,2,473);
   (Distributed,3,1,5); (Distributed,3,2,7); (Distributed,3,3,9); (Distributed,3,4,11); (Distributed,3,5,13);
   (Distributed,3,6,15); (Distributed,3,7,17); (Distributed,3,8,19); (Distributed,4,1,8); (Distributed,4,2,10);
   (Distributed,4,3,13); (Distributed,4,4,16); (Distributed,4,5,19); (Distributed,4,6,22); (Distributed,4,7,25);
   (Distributed,4,8,28); (Distributed,5,1,12); (Distributed,5,2,15); (Distributed,5,3,18); (Distributed,5,4,21);
   (Distributed,5,5,25); (Distributed,5,6,29); (Distributed,5,7,33); (Distributed,5,8,37); (Distributed,6,1,16);
   (Distributed,6,2,20); (Distributed,6,3,24); (Distributed,6,4,27); (Distributed,6,5,31); (Distributed,6,6,36);
   (Distributed,6,7,41); (Distributed,6,8,46); (Distributed,7,1,21); (Distributed,7,2,26); (Distributed,7,3,31);
   (Distributed,7,4,35); (Distributed,7,5,39); (Distributed,7,6,43); (Distributed,7,7,49); (Distributed,7,8,55);
   (Distributed,8,1,27); (Distributed,8,2,33); (Distributed,8,3,38); (Distributed,8,4,44); (Distributed,8,5,49);
   (Distributed,8,6,53); (Distributed,8,7,58); (Distributed,8,8,64); (Distributed,9,1,34); (Distributed,9,2,41);
   (Distributed,9,3,46); (Distributed,9,4,53); (Distributed,9,5,59); (Distributed,9,6,64); (Distributed,9,7,69);
   (Distributed,9,8,75); (Distributed,10,1,42); (Distributed,10,2,49); (Distributed,10,3,55); (Distributed,10,4,62);
   (Distributed,10,5,70); (Distributed,10,6,76); (Distributed,10,7,82); (Distributed,10,8,88); (Distributed,11,1,50);
   (Distributed,11,2,58); (Distributed,11,3,65); (Distributed,11,4,72); (Distributed,11,5,81); (Distributed,11,6,89);
   (Distributed,11,7,96); (Distributed,11,8,102); (Distributed,12,1,59); (Distributed,12,2,68); (Distributed,12,3,76);
   (Distributed,12,4,84); (Distributed,12,5,92); (Distributed,12,6,102); (Distributed,12,7,110); (Distributed,12,8,117);
   (Distributed,13,1,69); (Distributed,13,2,78); (Distributed,13,3,88); (Distributed,13,4,96); (Distributed,13,5,104);
   (Distributed,13,6,115); (Distributed,13,7,125); (Distributed,13,8,133); (Distributed,14,1,79); (Distributed,14,2,90);
   (Distributed,14,3,100); (Distributed,14,4,108); (Distributed,14,5,118); (Distributed,14,6,128);
   (Distributed,14,7,140); (Distributed,14,8,150); (Distributed,15,1,91); (Distributed,15,2,102);
   (Distributed,15,3,112); (Distributed,15,4,122); (Distributed,15,5,132); (Distributed,15,6,143);
   (Distributed,15,7,155); (Distributed,15,8,167); (Distributed,16,1,103); (Distributed,16,2,114);
   (Distributed,16,3,126); (Distributed,16,4,136); (Distributed,16,5,147); (Distributed,16,6,159);
   (Distributed,16,7,170); (Distributed,16,8,184); (Distributed,17,1,115); (Distributed,17,2,127);
   (Distributed,17,3,140); (Distributed,17,4,152); (Distributed,17,5,163); (Distributed,17,6,175);
   (Distributed,17,7,187); (Distributed,17,8,201); (Distributed,18,1,129); (Distributed,18,2,142);
   (Distributed,18,3,156); (Distributed,18,4,168); (Distributed,18,5,179); (Distributed,18,6,191);
   (Distributed,18,7,205); (Distributed,18,8,218); (Distributed,19,1,143); (Distributed,19,2,158);
   (Distributed,19,3,172); (Distributed,19,4,184); (Distributed,19,5,197); (Distributed,19,6,210);
   (Distributed,19,7,223); (Distributed,19,8,238); (Distributed,20,1,159); (Distributed,20,2,174);
   (Distributed,20,3,188); (Distributed,20,4,202); (Distributed,20,5,215); (Distributed,20,6,229);
   (Distributed,20,7,242); (Distributed,20,8,258); (Distributed,21,1,175); (Distributed,21,2,190);
   (Distributed,21,3,205); (Distributed,21,4,220); (Distributed,21,5,235); (Distributed,21,6,249);
   (Distributed,22,1,191); (Distributed,22,2,207); (Distributed,22,3,223); (Distributed,22,4,238);
   (Distributed,22,5,255); (Distributed,23,1,208); (Distributed,23,2,225); (Distributed,23,3,242);
   (Distributed,23,4,258); (Distributed,24,1,226); (Distributed,24,2,244); (Distributed,24,3,262);
   (Distributed,24,4,278); (Distributed,25,1,245); (Distributed,25,2,263); (Distributed,26,1,265);
   (Distributed,26,2,283); (Distributed,27,2,304); (Distributed,28,2,326); (Distributed,29,2,348);
   (Distributed,30,2,371)] = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Theorem ring_60_2 : at_most 60 2 1471.
Proof.
  apply (fitted_ceiling _ _ _ [
    (40, 293, [1; 2; 3; 5; 5; 6; 7; 9; 11; 9; 10; 11; 12; 9; 13; 13; 12; 6; 15; 13; 14; 10; 17; 14; 14; 14; 17; 21; 17;
   22; 16; 23; 16; 24; 15; 25; 14; 26; 11; 40; 41; 42; 42; 43; 43; 43; 43; 43; 44; 44; 44; 44; 44; 45; 45; 45; 46; 46;
   46]);
    (43, 342, [1; 2; 3; 5; 5; 6; 7; 10; 11; 11; 10; 11; 13; 10; 12; 13; 14; 6; 14; 13; 16; 10; 16; 13; 17; 22; 18; 22;
   18; 22; 19; 22; 19; 22; 19; 22; 18; 23; 17; 25; 19; 17; 43; 44; 44; 44; 45; 44; 45; 45; 46; 46; 47; 47; 47; 47; 47;
   48; 48]);
    (46, 420, [1; 2; 3; 4; 6; 6; 7; 9; 11; 11; 10; 11; 13; 11; 11; 13; 13; 7; 14; 14; 14; 11; 20; 19; 20; 20; 21; 22;
   21; 22; 20; 23; 19; 23; 19; 24; 18; 25; 16; 27; 17; 27; 17; 29; 15; 46; 47; 47; 48; 48; 50; 50; 51; 51; 51; 52; 52;
   52; 52])]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem ring_100_2 : at_most 100 2 4004.
Proof.
  apply (fitted_ceiling _ _ _ [
    (67, 316, [1; 2; 5; 3; 4; 6; 7; 8; 10; 12; 19; 13; 11; 10; 11; 15; 26; 14; 12; 17; 26; 16; 13; 20; 24; 15; 16; 20;
   24; 11; 20; 20; 26; 13; 21; 24; 25; 20; 22; 22; 27; 23; 21; 32; 31; 32; 31; 33; 32; 33; 33; 33; 33; 34; 33; 33; 33;
   33; 34; 32; 34; 32; 35; 31; 36; 30; 67; 68; 69; 69; 71; 71; 71; 72; 72; 72; 72; 72; 72; 73; 73; 73; 73; 73; 73; 74;
   74; 74; 74; 74; 74; 75; 75; 75; 75; 76; 76; 76; 77]);
    (72, 357, [1; 2; 4; 4; 4; 6; 7; 8; 10; 12; 19; 14; 11; 10; 10; 19; 25; 13; 13; 20; 25; 14; 16; 21; 25; 14; 18; 21;
   25; 12; 19; 21; 26; 16; 20; 26; 25; 24; 23; 24; 30; 33; 31; 35; 32; 35; 33; 34; 33; 35; 33; 34; 34; 34; 33; 35; 33;
   35; 32; 36; 31; 38; 29; 42; 26; 45; 24; 48; 22; 50; 21; 72; 73; 74; 76; 76; 76; 76; 77; 77; 77; 77; 77; 78; 78; 78;
   79; 79; 79; 79; 79; 80; 80; 80; 80; 80; 81; 80; 82]);
    (77, 373, [1; 2; 4; 4; 4; 6; 8; 8; 9; 12; 20; 13; 12; 10; 10; 19; 25; 13; 13; 20; 26; 16; 15; 20; 25; 17; 18; 21;
   24; 14; 20; 22; 25; 16; 23; 27; 23; 27; 33; 30; 33; 33; 33; 34; 34; 34; 34; 36; 34; 36; 35; 36; 35; 36; 35; 36; 35;
   36; 34; 37; 34; 37; 32; 39; 32; 39; 32; 43; 28; 48; 23; 53; 23; 53; 23; 38; 77; 77; 78; 78; 79; 80; 83; 84; 83; 84;
   84; 84; 85; 84; 85; 85; 85; 86; 86; 85; 86; 86; 87])]).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem ring_100_3 : at_most 100 3 4082.
Proof.
  apply (fitted_ceiling _ _ _ [
    (68, 310, [1; 2; 5; 3; 4; 6; 7; 8; 9; 12; 17; 15; 11; 11; 11; 14; 25; 16; 13; 17; 25; 18; 13; 17; 24; 20; 16; 18;
   21; 19; 20; 16; 20; 23; 20; 25; 19; 24; 24; 22; 25; 25; 23; 30; 33; 30; 32; 34; 32; 34; 32; 35; 31; 36; 30; 37; 29;
   38; 28; 39; 26; 41; 25; 43; 24; 44; 23; 68; 69; 71; 72; 72; 72; 72; 72; 73; 73; 73; 73; 73; 73; 73; 74; 74; 74; 74;
   75; 75; 75; 75; 75; 75; 76; 75; 76; 76; 76; 77; 77; 77]);
    (73, 394, [1; 2; 5; 3; 4; 6; 7; 8; 10; 12; 19; 14; 11; 11; 11; 16; 25; 15; 12; 19; 26; 16; 16; 19; 23; 19; 17; 19;
   22; 19; 19; 18; 22; 25; 19; 26; 19; 28; 27; 21; 30; 33; 32; 35; 32; 34; 33; 35; 33; 35; 33; 35; 33; 35; 33; 35; 33;
   36; 32; 37; 31; 40; 28; 43; 26; 45; 23; 49; 23; 49; 23; 36; 73; 74; 76; 76; 77; 77; 77; 78; 78; 78; 78; 78; 78; 79;
   79; 79; 80; 80; 80; 80; 80; 80; 81; 81; 81; 81; 82; 82]);
    (78, 370, [1; 2; 5; 3; 4; 6; 7; 8; 10; 13; 18; 14; 12; 11; 10; 18; 25; 15; 13; 19; 25; 17; 16; 20; 25; 18; 18; 19;
   23; 18; 21; 18; 22; 24; 19; 29; 19; 28; 35; 29; 35; 32; 35; 33; 34; 33; 35; 36; 34; 37; 35; 36; 34; 37; 35; 37; 33;
   39; 33; 39; 32; 40; 30; 42; 29; 43; 28; 45; 27; 46; 26; 49; 27; 50; 25; 53; 24; 78; 79; 79; 80; 81; 84; 83; 83; 84;
   85; 85; 86; 86; 86; 86; 86; 87; 87; 87; 87; 87; 88; 88])]).
  vm_cast_no_check (eq_refl true).
Qed.

Definition everything := (formulas_agree, standard_tiers_agree, two_rings_agree, values_within_bounds, ring_60_2,
   ring_100_2, ring_100_3).
Print Assumptions everything.
