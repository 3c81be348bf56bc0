# awk -v abi=NAME -f generate.awk calls.txt ABI.names...
#
# Each ABI.names file lists the functions that one mpi.h declares. With an empty abi, prints the
# stubs that the entry library exports for all of them: the C functions first, then the Fortran
# spellings. Otherwise prints the wrappers of that one ABI. A function's number is the same in both.

function add_rule(pattern, kind, meaning) {
    patterns[++rules] = "^(" pattern ")$"
    kinds[rules] = kind
    meanings[rules] = meaning
}

function rule_for(name,    rule) {
    sub(/^MPIX?_/, "", name)
    sub(/_c$/, "", name)
    for (rule = 1; name !~ patterns[rule]; rule++)
        continue
    return rule
}

function print_fortran(number,    name, suffixes, suffix, count, i) {
    name = tolower(names[number])
    suffixes = "_ __ _f08_ _f08ts_"
    if (sub(/_c$/, "", name))
        suffixes = "_f08_large_ _f08ts_large_"
    else if (name ~ /^mpi_(alloc_mem|win_allocate|win_allocate_shared|win_shared_query)$/)
        suffixes = suffixes " _cptr_"
    count = name ~ /^mpi_t_/ ? 0 : split(suffixes, suffix, " ")
    for (i = 1; i <= count; i++)
        printf "MPITAP_STUB(%s%s, %d)\n", name, suffix[i], number
}

BEGIN { functions = 0 }

FNR == NR && /^(#|$)/ { next }

FNR == NR && $2 == "collective" {
    add_rule($1, $2, "Collect<" $3 ",Form::blocking>")
    add_rule("I" tolower($1), $2, "Collect<" $3 ",Form::nonblocking>")
    add_rule($1 "_init", "management", "Collect<" $3 ",Form::persistent>")
    next
}

FNR == NR { add_rule($1, $2, $3); next }

kinds[rule_for($1)] != "unrecorded" {
    if (!($1 in numbers)) {
        numbers[$1] = functions
        names[functions++] = $1
    }
    if (abi != "" && FILENAME ~ "(^|/)" abi "\\.names$")
        printf "MPITAP_WRAPPER(%d, %s, %s, %s)\n", numbers[$1], $1, kinds[rule_for($1)],
            meanings[rule_for($1)]
}

END {
    if (abi != "")
        exit
    for (number = 0; number < functions; number++)
        printf "MPITAP_STUB(%s, %d)\n", names[number], number
    for (number = 0; number < functions; number++)
        print_fortran(number)
}
