# Fails if a file of src/ includes a header of a folder that comes later in this order.
BEGIN {
    count = split("base languages map image names formats filter retable profile pprof export " \
                  "sources report annotate record cli", folders)
    for (i = 1; i <= count; i++)
        rank[folders[i]] = i
    FS = "\""
}

function complain(problem) {
    printf "%s:%d: %s\n", FILENAME, FNR, problem
    status = 1
}

FNR == 1 {
    split(FILENAME, path, "/")
    own = path[2]
    if (!(own in rank))
        complain("src/" own " has no place in .ci/layers.awk")
}

# An .inc file and protobuf-c's header are made in the build folder.
/^# *include "/ && $2 !~ /\.(inc|pb-c\.h)$/ {
    split($2, path, "/")
    if (!(path[1] in rank) || $2 ~ /\.\./)
        complain("write \"" $2 "\" as a path from src/")
    else if (own in rank && rank[path[1]] > rank[own])
        complain(own " may not include " $2)
}

END {
    exit status
}
