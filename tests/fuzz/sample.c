#include "sample.h"

#include "base/buffer.h"
#include "formats/load.h"

#include <locale.h>
#include <stdio.h>

struct trace *
sample_trace(size_t choice)
{
	static const char *const names[] = { "tokio-faults.bin.gz", "node-faults.log.gz",
					     "threads-faults.txt.gz", "go-cpu.pb.gz" };
	static struct trace *traces[COUNT_OF(names)];
	const char *source = getenv("SOURCE");
	struct error error;

	choice %= COUNT_OF(names);
	if (traces[choice])
		return traces[choice];

	char *path = format_string("%s/samples/%s", source ? source : ".", names[choice]);
	const struct load_request request = { .paths = (const char *[]){ path }, .path_count = 1 };

	setlocale(LC_CTYPE, "C.UTF-8");
	traces[choice] = load_trace(&request, NULL, &error);
	free(path);
	if (!traces[choice]) {
		fprintf(stderr, "%s; set SOURCE to the project's folder\n", error.message);
		exit(EXIT_FAILURE);
	}
	return traces[choice];
}
