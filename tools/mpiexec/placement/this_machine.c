#include "tools/mpiexec/placement/this_machine.h"

#include "tools/mpiexec/reading/text.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <string.h>
#include <strings.h>
#include <sys/utsname.h>

const char *this_machine_name(void)
{
    static struct utsname system;
    if (!system.nodename[0])
        uname(&system);
    return system.nodename;
}

/* A name with no domain stands for that name in any domain. */
static bool names_agree(const char *one, const char *other)
{
    size_t length = strcspn(one, ".");
    if (length != strcspn(other, ".") || strncasecmp(one, other, length) != 0)
        return false;
    return !one[length] || !other[length] || strcasecmp(one, other) == 0;
}

static const void *address_bytes(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET)
        return &((const struct sockaddr_in *)(const void *)address)->sin_addr;
    return &((const struct sockaddr_in6 *)(const void *)address)->sin6_addr;
}

static bool is_on_an_interface(int family, const void *address, size_t bytes)
{
    struct ifaddrs *interfaces;
    if (getifaddrs(&interfaces) != 0)
        return false;
    bool found = false;
    for (struct ifaddrs *entry = interfaces; entry && !found; entry = entry->ifa_next)
        found = entry->ifa_addr && entry->ifa_addr->sa_family == family &&
                memcmp(address_bytes(entry->ifa_addr), address, bytes) == 0;
    freeifaddrs(interfaces);
    return found;
}

static bool is_own_address(const char *text)
{
    struct in_addr four;
    struct in6_addr six;
    if (inet_pton(AF_INET, text, &four) == 1)
        return ntohl(four.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET ||
               is_on_an_interface(AF_INET, &four, sizeof four);
    if (inet_pton(AF_INET6, text, &six) == 1)
        return IN6_IS_ADDR_LOOPBACK(&six) || is_on_an_interface(AF_INET6, &six, sizeof six);
    return false;
}

struct alias_search {
    const char *host;
    bool found;
};

static bool look_for_alias(const struct words *line, void *context)
{
    struct alias_search *search = context;
    for (int i = 1; i < line->count; i++)
        if (strcasecmp(line->items[i], search->host) == 0 && is_own_address(line->items[0]))
            search->found = true;
    return true;
}

bool is_this_machine(const char *host)
{
    if (names_agree(host, "localhost") || names_agree(host, this_machine_name()) ||
        is_own_address(host))
        return true;
    struct alias_search search = {host, false};
    text_read_file("/etc/hosts", look_for_alias, &search);
    return search.found;
}
