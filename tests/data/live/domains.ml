(* Two domains that work two to one.  Each stops by its own CPU clock, and so is not upset by a busy
   machine. *)
external thread_seconds : unit -> float = "thread_seconds"

let[@inline never] work seconds =
  let sum = ref 0 in
  while thread_seconds () < seconds do
    for i = 1 to 1_000_000 do sum := (!sum * 31 + i) land 0xffff done
  done;
  !sum

let[@inline never] heavy () = work 0.6 + 1
let[@inline never] light () = work 0.3 + 1

let () =
  let domains = List.map Domain.spawn [ heavy; light ] in
  List.iter (fun domain -> ignore (Domain.join domain)) domains
