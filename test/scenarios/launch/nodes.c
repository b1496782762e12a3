/* Shows what a rank sees of pretend nodes. The argument names the case. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank;

static int size_of_split(int type, const char *resource)
{
    MPI_Info info;
    MPI_Info_create(&info);
    if (resource)
        MPI_Info_set(info, "mpi_hw_resource_type", resource);
    MPI_Comm part;
    MPI_Comm_split_type(MPI_COMM_WORLD, type, 0, info, &part);
    MPI_Info_free(&info);
    int size = 0;
    if (part != MPI_COMM_NULL) {
        MPI_Comm_size(part, &size);
        MPI_Comm_free(&part);
    }
    return size;
}

static void print_place(MPI_Info early)
{
    char name[MPI_MAX_PROCESSOR_NAME];
    char host[MPI_MAX_PROCESSOR_NAME];
    int length;
    int found;
    MPI_Get_processor_name(name, &length);
    length = sizeof host;
    MPI_Info_get_string(early, "host", &length, host, &found);
    MPI_Comm node;
    int local_rank;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &local_rank);
    MPI_Comm_free(&node);
    int shared = size_of_split(MPI_COMM_TYPE_SHARED, NULL);
    int guided = size_of_split(MPI_COMM_TYPE_HW_GUIDED, "mpi_shared_memory");
    int unguided = size_of_split(MPI_COMM_TYPE_HW_UNGUIDED, NULL);
    printf("%d %s %s %s, rank %d %s %s, size %d %d %d %s %s\n", rank, name, host,
           getenv("PMI_HOSTNAME"), local_rank, getenv("MPI_LOCALRANKID"),
           getenv("OMPI_COMM_WORLD_LOCAL_RANK"), shared, guided, unguided,
           getenv("MPI_LOCALNRANKS"), getenv("OMPI_COMM_WORLD_LOCAL_SIZE"));
}

static void print_visible_parts(const char *kind, MPI_Win win, int count)
{
    int visible = 0;
    for (int target = 0; target < count; target++) {
        MPI_Aint size;
        int unit;
        void *base;
        MPI_Win_shared_query(win, target, &size, &unit, &base);
        visible += size > 0;
    }
    printf("%s window: %d visible\n", kind, visible);
    MPI_Win_free(&win);
}

static void use_windows(void)
{
    void *base;
    MPI_Win win;
    MPI_Comm node;
    int size;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &size);
    MPI_Win_allocate_shared(8, 1, MPI_INFO_NULL, node, &base, &win);
    print_visible_parts("shared", win, size);
    MPI_Comm_free(&node);

    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    print_visible_parts("allocated", win, size);

    int class;
    MPI_Error_class(MPI_Win_allocate_shared(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win),
                    &class);
    puts(class == MPI_ERR_RMA_SHARED ? "refused" : "not refused");
}

int main(int argc, char **argv)
{
    MPI_Info early;
    MPI_Info_create_env(argc, argv, &early);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(argv[1], "windows") == 0)
        use_windows();
    else
        print_place(early);
    MPI_Info_free(&early);
    MPI_Finalize();
    return 0;
}
