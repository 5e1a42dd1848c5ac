package weir.bridge;

import java.io.File;
import java.io.IOException;
import java.util.Map;

/** What an engine gives to one attempt at a task. */
public interface Attempt {
  /** Returns a name that is unique in the job. */
  String id();

  File binary();

  /** Returns a local folder with room for spills. */
  File scratch();

  /** Returns the bytes of memory that are left for the worker. */
  long memory();

  int cores();

  /** Returns the next block for the task, or null. Its data may be overwritten by the next call. It has its own thread. */
  Block read() throws Exception;

  /** Shows that the task lives, with its counters' totals. It throws if the attempt has been killed. */
  void heartbeat(float done, Map<String, Long> counters) throws IOException;
}
