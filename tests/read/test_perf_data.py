"""perf.data as input: the kinds of recording, the ways in, and what goes wrong."""

import json
import os
import shutil
import unittest

from builds_support import OCaml, Project, compiled, perf_folders
from support import MLANNOTATE, MLFILT, MLMAP, needs, run, scratch, write


@needs("ocamlopt", "perf")
class Recordings(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.built = compiled(OCaml, 0)

    def project(self, perf=None):
        project = Project(perf)
        project.install(self.built)
        return project

    def recorded(self, perf=None):
        project = self.project(perf)
        project.record()
        return project

    def with_perf(self, project, script):
        """Put a script before the real perf, which it has as $perf."""
        folder = scratch()
        write(folder, "perf", f"#!/bin/sh\nperf='{shutil.which('perf')}'\n{script}\n").chmod(0o755)
        project.env["PATH"] = f"{folder}:{project.env['PATH']}"

    def test_kinds_of_recording(self):
        kinds = (
            "-F 300 --call-graph dwarf",
            "--per-thread --no-timestamp",
            "--threads",
            "-z -c 500000 -e page-faults:u",
        )
        for perf in perf_folders():
            for options in kinds:
                with self.subTest(options, perf=perf):
                    project = self.project(perf)
                    project.record(options)
                    rows, errors = project.rows("--input=perf.data")
                    self.assertEqual((rows[0]["name"], errors), (OCaml.right, ""))
                    counted = sum(
                        count
                        for row in rows
                        for title, count in row["counters"].items()
                        if title.endswith("samples")
                    )
                    self.assertEqual(counted, project.shell("perf script -F event").count("\n"))

    def test_the_main_event_is_the_first_that_was_asked_for(self):
        for perf in perf_folders():
            project = self.project(perf)
            for first, second in ("cpu-clock/period=5000000/u", "page-faults/period=1/u"), ("page-faults:u", "cpu-clock:u"):
                project.shell(f"perf record -q --no-bpf-event -e {first},{second} ./p")
                for command in "mlreport --to=json perf.data", "perf script --header | mlreport --to=json":
                    self.assertEqual(json.loads(project.shell(command))["event"], first)

    def test_the_users_settings_change_nothing(self):
        for perf in perf_folders():
            project = self.project(perf)
            project.record("-F 300 --call-graph dwarf")
            expected = project.shell("mlreport --to=folded perf.data")
            self.assertRegex(expected, ";main;.*P.parse")
            settings = "[call-graph]\norder = caller\n[report]\nchildren = false\n[annotate]\ndemangle = true\n"
            write(project.home, ".perfconfig", settings)
            self.assertEqual(project.shell("mlreport --to=folded perf.data"), expected)
            self.assertEqual(project.shell("PERF_CONFIG=~/.perfconfig mlreport --to=folded perf.data"), expected)

    def test_a_stack_of_more_than_127_frames_is_whole(self):
        source = """let rec down n = if n = 0 then (for i = 1 to 200_000_000 do ignore (Sys.opaque_identity i) done; 0)
                    else 1 + down (n - 1)
                    let () = exit (down 300 - 300)"""
        for perf in perf_folders():
            project = Project(perf)
            write(project.folder, "deep.ml", source)
            project.shell("ocamlopt -g deep.ml -o p")
            project.record("-F 200 --call-graph dwarf,16384")
            stacks = project.shell("mlreport --to=folded perf.data").splitlines()
            self.assertRegex(max(stacks, key=len), r";main;.*(;Deep.down[^;]*){301} \d+$")

    def test_a_frequency_is_not_taken_for_a_period(self):
        for perf in perf_folders():
            project = self.project(perf)
            for options, unit, period in ("-F 1000", "samples", 1), ("-c 1000000", "nanoseconds", 1000000):
                project.record(f"--no-period {options}")
                report = json.loads(project.shell("mlreport --to=json perf.data"))
                self.assertEqual((report["unit"], report["total"]), (unit, report["samples"] * period))

    def test_ways_in(self):
        for perf in perf_folders():
            project = self.recorded(perf)
            project.shell("cp perf.data ./-; cp perf.data './-i; b'")
            expected = project.shell("mlfilt --input perf.data")
            self.assertIn("P.parse", expected)
            self.assertNotIn("PERF_RECORD", expected)
            for command in (
                "mlfilt <perf.data",
                "cat perf.data | mlfilt",
                "mlfilt --input <(cat perf.data)",
                "mlfilt --input ./-",
                "mlfilt --input='-i; b'",
            ):
                self.assertEqual(project.shell(command), expected, command)
            live = "perf record -q --no-bpf-event -e cpu-clock:u -o - ./p | mlannotate"
            for command in "mlannotate perf.data", live:
                self.assertRegex(project.shell(command), r"\d%.* let\[@inline never\] parse")

    def test_programs_that_are_not_relocatable_or_have_no_build_id(self):
        for flags in "-ccopt -no-pie", "-ccopt -Wl,--build-id=none", "-ccopt -Wl,--build-id=md5":
            built = compiled(OCaml, 0, flags)
            for perf in perf_folders():
                project = Project(perf)
                project.install(built)
                project.record("-g")
                text = project.shell("perf script")
                for route in ["--input=perf.data"], ["-e", "p"]:
                    self.assertEqual(project.hottest(*route, stdin=text), (OCaml.right, ""), flags)

    @needs("strip")
    def test_a_stripped_program_and_its_whole_copy(self):
        for perf in perf_folders():
            project = self.project(perf)
            project.shell("cp p whole; strip p")
            project.record()
            self.assertEqual(project.hottest("--input=perf.data", "-e", "whole"), (OCaml.right, ""))
            self.assertRegex(project.hottest("--input=perf.data")[1], r"\A.*strip.*\n\Z")

    def test_a_cache_that_perf_is_told_to_keep_elsewhere(self):
        for perf in perf_folders():
            project = self.project(perf)
            write(project.home, ".perfconfig", f"[buildid]\ndir = {scratch()}\n")
            project.record()
            project.shell("rm p")
            self.assertEqual(project.hottest("--input=perf.data"), (OCaml.right, ""))

    def test_a_rebuild_during_the_recording(self):
        later = compiled(OCaml, 1) / "p"
        for perf in perf_folders():
            for options in "", "--buildid-mmap":
                project = self.project(perf)
                project.record(options, f"sh -c './p; sleep 0.02; cp {later} q; mv q p; ./p'")
                out, errors = project.run(MLFILT, "--merge", "--input=perf.data")
                self.assertNotIn("p.ml", out)
                self.assertRegex(errors, "two builds|rebuilt since it ran")

    def test_mlmap_runs_once_for_each_image_with_samples(self):
        project, folder = self.project(), scratch()
        project.record("--buildid-all", "sh -c './p; ./p'")
        shutil.copy(MLFILT, folder)
        script = f"#!/bin/sh\necho \"$3\" >>'{folder}/log'\nexec '{MLMAP}' \"$@\"\n"
        write(folder, "mlmap", script).chmod(0o755)
        text = project.run(folder / "mlfilt", "--input=perf.data")[0]
        mapped = (folder / "log").read_text().splitlines()
        self.assertEqual(mapped.count(f"{project.folder}/p"), 1)
        self.assertEqual([path for path in mapped if f"({path})" not in text], [])

    def test_perf_gets_no_debuginfod_server(self):
        project = self.recorded()
        self.with_perf(project, 'echo "[$DEBUGINFOD_URLS]" >>log; exec "$perf" "$@"')
        project.env["DEBUGINFOD_URLS"] = f"file://{scratch()}"
        project.run(MLFILT, "--input=perf.data")
        self.assertEqual(set((project.folder / "log").read_text().split()), {"[]"})

    def assert_refused(self, project, cause):
        for command in [MLFILT, "--input"], [MLANNOTATE]:
            out, errors = project.run(*command, "perf.data", status=1)
            self.assertEqual(out, "")
            self.assertRegex(errors, rf"\A\w+: perf.data: .*{cause}.*\n\Z")

    def test_refusals_carry_perfs_reason(self):
        for perf in perf_folders():
            project = self.recorded(perf)
            if os.geteuid() == 0:
                os.chown(project.folder / "perf.data", 54321, -1)
                self.assert_refused(project, "not owned by current user")
            project.shell("rm perf.data; printf 'PERFILE2 and no more' >perf.data")
            self.assert_refused(project, "perf cannot read it: .*(incompatible|header)")
            project.record("-c 100000000000", "true")
            self.assert_refused(project, "no samples")
        project.env["PATH"] = str(scratch())
        self.assert_refused(project, "perf is needed.*No such file")

    def test_a_perf_that_stops_half_way(self):
        project = self.recorded()
        self.with_perf(project, '"$perf" "$@"; [ "$3" != script ] || { echo broken >&2; exit 1; }')
        for command in [MLFILT, "--input"], [MLFILT, "--merge", "--input"], [MLANNOTATE]:
            out, errors = project.run(*command, "perf.data", status=1)
            self.assertIn("perf stopped before the end: broken", errors)
            self.assertEqual(bool(out), command == [MLFILT, "--input"])

    @needs("objcopy")
    def test_what_only_perf_or_mlmap_reads_is_never_written(self):
        project = self.project()
        project.shell(
            "objcopy --only-keep-debug p p.debug; objcopy -g --add-gnu-debuglink=p.debug p"
        )
        project.record()
        project.shell("perf script >text; cp p copy; mv copy p")
        cached = next(project.home.glob(".debug/**/p/*/elf"))
        for target, arguments in (
            *((name, ["perf.data"]) for name in ("perf.data", "p", "p.debug", cached)),
            *((name, ["-e", "p", "text"]) for name in ("perf.data", "p", "p.debug")),
            ("p", ["text"]),
        ):
            before = (project.folder / target).read_bytes()
            errors = project.run(MLANNOTATE, "-o", target, *arguments, status=1)[1]
            self.assertIn("input", errors)
            self.assertEqual((project.folder / target).read_bytes(), before)

    @needs("strip")
    def test_a_stripped_program_among_several_is_skipped(self):
        project = self.recorded()
        project.shell(f"strip -o other '{shutil.which('env')}'")
        text = project.shell("perf script")
        name, errors = project.hottest("-e", "other", "-e", "p", stdin=text)
        self.assertEqual(name, OCaml.right)
        self.assertIn("other: skipped", errors)
        for flags in ["-e", "other"], ["-e", "absent", "-e", "p"]:
            self.assertEqual(run(MLFILT, *flags, cwd=project.folder, status=1).stdout, b"")
