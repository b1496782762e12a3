// Reaches MPI through a template, an inlined function and a helper that two lines call.
#include <mpi.h>

#include <cstring>

namespace mesh {

template <typename Cell> struct Halo {
    __attribute__((always_inline)) void post(Cell *cells, int peer)
    {
        MPI_Recv(cells, sizeof(Cell), MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }

    __attribute__((noinline)) int fetch(int peer)
    {
        Cell cell;
        post(&cell, peer);
        return cell + peer;
    }
};

__attribute__((noinline)) static int duplicate()
{
    MPI_Comm copy;
    return MPI_Comm_dup(MPI_COMM_WORLD, &copy) + 1;
}

} // namespace mesh

int main(int argc, char **argv)
{
    int sum = 0;
    MPI_Init(&argc, &argv);
    for (int i = 0; i < argc + 1; i++) {
        sum += mesh::duplicate(); // first
        sum += mesh::duplicate(); // second
    }
    if (argc > 1)
        sum += mesh::Halo<int>().fetch(std::strcmp(argv[1], "stuck") == 0 ? 0 : 99);
    MPI_Finalize();
    return sum == 0;
}
