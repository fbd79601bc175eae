(* Answers a line with a line, on a port of the loopback that it prints.  "slow" blocks the loop. *)
open Lwt.Infix

let[@inline never] look_up () = Unix.sleepf 0.02; Lwt.return "found"
let[@inline never] quick line = Lwt.return (Digest.to_hex (Digest.string (String.make 20000 line.[0])))

let rec serve (input, output) =
  Lwt_io.read_line_opt input >>= function
  | None -> Lwt.return_unit
  | Some line ->
      (if line = "slow" then look_up () else quick line) >>= Lwt_io.write_line output >>= fun () ->
      serve (input, output)

let () =
  let socket = Lwt_unix.socket PF_INET SOCK_STREAM 0 in
  Lwt_main.run
    ( Lwt_io.establish_server_with_client_address ~fd:socket
        (ADDR_INET (Unix.inet_addr_loopback, 0))
        (fun _ -> serve)
    >>= fun _ ->
      (match Lwt_unix.getsockname socket with
      | ADDR_INET (_, port) -> Lwt_io.printf "%d\n%!" port
      | ADDR_UNIX _ -> Lwt.return_unit)
      >>= fun () -> Lwt_unix.stat "." >>= fun _ -> Lwt_io.read_line_opt Lwt_io.stdin >|= ignore )
