// Every rank waits for a message that nobody sends, in a function with a mangled name.
#include <mpi.h>

namespace mesh
{
namespace
{
template <typename Value> struct Halo {
    void fetch(Value *value, int source)
    {
        MPI_Recv(value, sizeof *value, MPI_BYTE, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
};
} // namespace
} // namespace mesh

int main()
{
    MPI_Init(nullptr, nullptr);
    int value;
    mesh::Halo<int>().fetch(&value, 0);
    MPI_Finalize();
}
