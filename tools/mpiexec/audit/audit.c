/* An LD_AUDIT module that sends the loader to RingMPI whenever it looks for a compatible MPI, by
 * whatever name or path, and stops a process that loads any other. It sits in lib/ringmpi/, beside
 * a folder for each binary interface. See rtld-audit(7). */
#include "tools/mpiexec/audit/audit.h"

/* musl's loader has no auditing, and this module is then empty. */
#ifdef __GLIBC__

#define EXPORT __attribute__((visibility("default")))
#define OWN_NAME "audit.so"

static const struct abi {
    const char *name, *library;
} abis[] = {
    {"mpich", "libmpi.so.12"},
    {"openmpi", "libmpi.so.40"},
    {"standard", "libmpi_abi.so.1"},
    {NULL, NULL},
};

/* The loader calls us under its lock, and is done with one answer before it asks again. */
static struct line own_folder, answer;

/* What a plain libmpi.so means: the ABI that the process has loaded, or else the stated one. */
static const struct abi *current_abi;

static void find_own_folder(const char *modules)
{
    for (const char *start = modules, *at = modules; *at && !own_folder.length; at++) {
        if (*at == ':')
            start = at + 1;
        else if (after_prefix(at, "/ringmpi/" OWN_NAME))
            line_add_part(&own_folder, start, (size_t)(after_prefix(at, "/ringmpi/") - start));
    }
}

static const struct abi *abi_named(const char *name)
{
    for (const struct abi *abi = abis; abi->name; abi++)
        if (has_stem(name, abi->name))
            return abi;
    return NULL;
}

/* glibc gives a constructor the arguments of main(). */
__attribute__((constructor)) static void read_environment(int argc, char **argv, char **variables)
{
    (void)argc, (void)argv;
    for (; *variables; variables++) {
        if (after_prefix(*variables, "LD_AUDIT="))
            find_own_folder(after_prefix(*variables, "LD_AUDIT="));
        else if (after_prefix(*variables, "RINGMPI_ABI="))
            current_abi = abi_named(after_prefix(*variables, "RINGMPI_ABI="));
    }
}

EXPORT unsigned la_version(unsigned version)
{
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* The text after ".so", such as ".12.5.1", or NULL. */
static const char *version_of(const char *name)
{
    while (*name && !after_prefix(name, ".so"))
        name++;
    return after_prefix(name, ".so");
}

/* Sets `answer` to the ABI's library of the same stem and major version. */
static bool abi_has(const struct abi *abi, const char *name)
{
    const char *version = version_of(name);
    line_start(&answer, own_folder.text);
    line_add(&answer, abi->name);
    line_add(&answer, "/");
    line_add_part(&answer, name, stem_length(name));
    line_add(&answer, ".so");
    if (*version)
        line_add_part(&answer, version, 1 + stem_length(version + 1));
    return file_exists(answer.text);
}

static const char *stand_in_for(const char *name)
{
    const char *version = version_of(name);
    for (const struct abi *abi = abis; version && *version && abi->name; abi++) {
        if (abi_has(abi, name)) {
            current_abi = abi;
            return answer.text;
        }
    }
    return NULL;
}

/* A name with no version stands for whatever the loader would have found. If it finds nothing in
 * any of its lists, the choice is ours. */
static const char *stand_in_for_link(const char *path, unsigned place)
{
    static struct line target;
    const char *name = file_name_of(path);
    if (current_abi && has_stem(name, "libmpi"))
        return stand_in_for(current_abi->library);
    if (name != path && file_exists(path)) {
        file_final_name(path, &target);
        return stand_in_for(target.text);
    }
    if (place != LA_SER_DEFAULT || !names_an_mpi(name))
        return NULL;
    return stand_in_for(has_stem(name, "libmpi_abi") ? "libmpi_abi.so.1" : abis->library);
}

static const char *redirect(const char *path, unsigned place)
{
    const char *name = file_name_of(path);
    if (!after_prefix(name, "libmpi") || !version_of(name))
        return NULL;
    if (!*version_of(name))
        return stand_in_for_link(path, place);
    /* Programs try several paths to learn which MPI they are to use. */
    if (place != LA_SER_ORIG || (name != path && !current_abi && !file_exists(path)))
        return NULL;
    return stand_in_for(name);
}

EXPORT char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    (void)cookie;
    const char *ours = redirect(name, flag);
    return (char *)(ours ? ours : name);
}

static bool holds_cxx_bindings(const char *name)
{
    return has_stem(name, "libmpi_cxx") || has_stem(name, "libmpicxx") ||
           has_stem(name, "libmpichcxx");
}

/* Without this the loader would report an undefined symbol, by its mangled name. */
static void refuse_cxx_bindings(const struct link_map *object)
{
    if (object_needs(object, holds_cxx_bindings) && object_mentions(object, "_ZN3MPI10COMM_WORLDE"))
        stop("ringmpi: ", *object->l_name ? object->l_name : "the program",
             " uses MPI's C++ bindings, which MPI 3 removed and RingMPI lacks\n"
             "  Change it to call the C functions, or start it with its own MPI's mpiexec.\n");
}

EXPORT unsigned la_objopen(struct link_map *map, Lmid_t lmid, uintptr_t *cookie)
{
    (void)lmid, (void)cookie;
    refuse_cxx_bindings(map);
    const char *soname = object_soname(map);
    if (soname && names_an_mpi(soname) && !object_mentions(map, "ringmpi_"))
        stop("ringmpi: the program loads ", map->l_name,
             ", another MPI, for which RingMPI has no stand-in under that name\n"
             "  " OTHER_MPI_CONSEQUENCE
             " Rebuild the program with RingMPI's mpicc, or start it with its\n"
             "  own MPI's mpiexec.\n");
    return 0;
}

#endif
