/* A kernel follows host pointers that no clause maps, which takes unified memory.  */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

struct node
{
  struct node *next;
  long value;
};

int
main (void)
{
  struct node *head = NULL;
  for (long length = 1000; length <= 3000; length += 1000)
    {
      for (int i = 0; i < 1000; i++)
        {
          struct node *node = malloc (sizeof *node + 500);
          *node = (struct node){ head, 0 };
          head = node;
        }
      int host = 1;
#pragma omp target is_device_ptr(head) map(host)
      {
        host = omp_is_initial_device ();
        for (struct node *node = head; node; node = node->next)
          node->value++;
      }
      long sum = 0;
      for (const struct node *node = head; node; node = node->next)
        sum += node->value;
      printf ("host=%d sum=%ld\n", host, sum);
    }
}
