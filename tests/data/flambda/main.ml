module Numbers = Bag.Make (struct let same (a : int) b = a = b end)

let[@inline never] apply f = f (1, 2)
let[@inline never] chain n = 1 + apply (fun (a, b) -> List.length [ a; b; n ])
