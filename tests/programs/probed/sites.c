/* Prints the first byte of each site, and then whether any code is left writable.
 * With an argument, first runs itself again where code may not be made writable. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <mpitap/probe.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

MPITAP_DECLARE_COUNTER(a, hits, "", "");
MPITAP_DECLARE_COUNTER(b, hits, "", "");

static int forbid_writable_code(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 32), /* The third argument. */
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PROT_READ | PROT_WRITE | PROT_EXEC, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | 13),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

int main(int argc, char** argv) {
    if (argc > 1)
        return forbid_writable_code() || execl(argv[0], argv[0], (char*)nullptr);
    MPITAP_COUNT(a, hits, 1);
    MPITAP_COUNT(b, hits, 1);
    for (const struct mpitap_probe_site* site = mpitap_sites_begin; site != mpitap_sites_end;
         ++site)
        printf("%02x ", *(const unsigned char*)mpitap_target_of(&site->code));
    char line[4096];
    for (FILE* maps = fopen("/proc/self/maps", "r"); fgets(line, sizeof line, maps) != nullptr;)
        if (strstr(line, " rwx") != nullptr)
            printf("writable");
    return 0;
}
