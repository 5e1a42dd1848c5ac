package weir.bridge.mapreduce;

import java.io.IOException;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;

/** Posts the outcome of the attempt that Hadoop chooses. Workers write for themselves, and the driver commits. */
public final class Outcomes extends NullOutputFormat<BytesWritable, BytesWritable> {
  @Override
  public OutputCommitter getOutputCommitter(TaskAttemptContext unused) {
    return new OutputCommitter() {
      @Override
      public boolean needsTaskCommit(TaskAttemptContext context) {
        return true;
      }

      @Override
      public void commitTask(TaskAttemptContext context) throws IOException {
        Tasks.mailbox(context).post(context.getTaskAttemptID().toString());
      }

      @Override
      public void setupJob(JobContext context) {}

      @Override
      public void setupTask(TaskAttemptContext context) {}

      @Override
      public void abortTask(TaskAttemptContext context) {}
    };
  }
}
