(* Work that is spread over the lines of a few functions. *)
module Counts = Map.Make (Int)

let[@inline never] sieve limit =
  let prime = Array.make (limit + 1) true in
  for i = 2 to limit do
    if prime.(i) then begin
      let j = ref (i * i) in
      while !j <= limit do
        prime.(!j) <- false;
        j := !j + i
      done
    end
  done;
  prime

let rec digit_sum n =
  if n = 0 then 0
  else n mod 10 + digit_sum (n / 10)

(* How many primes have each sum of digits. *)
let histogram prime =
  let counts = ref Counts.empty in
  Array.iteri
    (fun n is_prime ->
      if n > 1 && is_prime then begin
        let sum = digit_sum n in
        let old = Option.value (Counts.find_opt sum !counts) ~default:0 in
        counts := Counts.add sum (old + 1) !counts
      end)
    prime;
  !counts

let () =
  for _ = 1 to 40 do
    ignore (histogram (sieve 1_000_000))
  done
