module Make (Item : sig val same : int -> int -> bool end) = struct
  let rec mem x = function [] -> false | y :: rest -> Item.same x y || mem x rest
end
[@@inline always]
