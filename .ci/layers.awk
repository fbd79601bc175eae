# Fails if a file of src/ includes a header of a folder that is not listed here for its own.
# Adding an edge is a decision about the design: docs/architecture.md gives each folder's job.
function allow(folder, others,    names, i) {
    is_folder[folder] = 1
    split("base " folder " " others, names, " ")
    for (i in names)
        allowed[folder, names[i]] = 1
}

BEGIN {
    allow("base", "")
    allow("languages", "")
    allow("elf", "")
    allow("map", "copy languages")
    allow("mapmaker", "elf languages map")
    allow("builds", "elf languages map")
    allow("names", "builds copy languages")
    allow("copy", "elf languages map mapmaker names")
    allow("formats", "builds copy languages names")
    allow("filter", "copy formats languages names")
    allow("profile", "languages names")
    allow("merge", "builds filter formats names profile")
    allow("read", "builds copy formats merge names profile")
    allow("pprof", "builds profile")
    allow("sources", "languages profile")
    allow("analysis", "builds elf languages names profile sources")
    allow("views", "analysis builds formats merge names profile")
    allow("compare", "analysis builds pprof views")
    allow("unwind", "elf languages")
    allow("heap", "elf unwind")
    allow("record", "elf heap languages profile unwind")
    allow("cli", "analysis builds compare copy filter languages map mapmaker merge names pprof " \
                 "profile read record sources views")
    FS = "\""
}

function complain(problem) {
    printf "%s:%d: %s\n", FILENAME, FNR, problem
    status = 1
}

FNR == 1 {
    split(FILENAME, path, "/")
    own = path[2]
    if (!(own in is_folder))
        complain("src/" own " has no place in .ci/layers.awk")
}

# An .inc file and protobuf-c's header are made in the build folder.
/^# *include "/ && $2 !~ /\.(inc|pb-c\.h)$/ {
    split($2, path, "/")
    if (!(path[1] in is_folder) || $2 ~ /\.\./)
        complain("write \"" $2 "\" as a path from src/")
    else if (!((own, path[1]) in allowed))
        complain(own " may not include " $2)
}

END {
    exit status
}
