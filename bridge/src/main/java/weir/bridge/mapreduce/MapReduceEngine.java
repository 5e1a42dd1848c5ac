package weir.bridge.mapreduce;

import java.io.IOException;
import java.net.URI;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.client.api.YarnClient;
import weir.bridge.Engine;
import weir.bridge.Graph;
import weir.bridge.Job;
import weir.bridge.Settings;
import weir.bridge.yarn.Container;
import weir.bridge.yarn.Mailbox;
import weir.bridge.yarn.ResourceManager;
import weir.bridge.yarn.YarnEngine;

/** Runs each job as a MapReduce job. Stages that receive blocks share its reducers, and the others its mappers. */
public final class MapReduceEngine extends YarnEngine {
  private final YarnClient yarn;

  public static Engine open(Settings settings) throws IOException {
    Configuration configuration = new JobConf();
    settings.properties.forEach(configuration::set);
    if (!configuration.getTrimmed("mapreduce.framework.name", "local").equals("yarn")) {
      throw new IOException("no Hadoop cluster is configured: set HADOOP_CONF_DIR to a folder whose mapred-site.xml has yarn as mapreduce.framework.name");
    }
    return new MapReduceEngine(settings, configuration);
  }

  private MapReduceEngine(Settings settings, Configuration configuration) throws IOException {
    super(settings, configuration);
    yarn = ResourceManager.connect(configuration);
  }

  @Override
  public int slots() {
    return slots(new Container(configuration, MRJobConfig.REDUCE_MEMORY_MB, settings), configuration.getInt(MRJobConfig.REDUCE_CPU_VCORES, 1));
  }

  @Override
  protected Submitted submit(Job job, Mailbox mailbox, Credentials credentials) throws Exception {
    Graph graph = job.graph;
    for (Graph.Edge edge : graph.edges) {
      Graph.Stage stage = graph.stages.get(edge.to);
      if (graph.sends(edge.to) || stage.tasks > stage.partitions) {
        throw new IOException("MapReduce cannot run " + stage.name + ", which receives blocks, but has splits or sends blocks too");
      }
    }
    JobConf conf = new JobConf(configuration);
    job.properties.forEach(conf::set);
    conf.set(Tasks.MAILBOX, mailbox.folder.toString());
    conf.setJar(new Path(folder, JAR).toString());
    conf.setBoolean("mapreduce.client.genericoptionsparser.used", true);
    int heap = divideContainer(conf, "map").heap;
    divideContainer(conf, "reduce");
    conf.setInt(MRJobConfig.IO_SORT_MB, Math.min(conf.getInt(MRJobConfig.IO_SORT_MB, 100), heap * 2 / 5));
    // A copy of a JobConf shares its credentials, which jobs that are submitted at once would corrupt.
    conf.setCredentials(credentials);

    org.apache.hadoop.mapreduce.Job submission = org.apache.hadoop.mapreduce.Job.getInstance(conf, job.name);
    submission.addCacheFile(new URI(new Path(folder, Settings.WORKER).toUri() + "#" + Settings.WORKER));
    submission.setInputFormatClass(Splits.class);
    submission.setMapperClass(Tasks.Map.class);
    submission.setMapOutputKeyClass(BytesWritable.class);
    submission.setMapOutputValueClass(BytesWritable.class);
    submission.setPartitionerClass(Tasks.ByKey.class);
    submission.setReducerClass(Tasks.Reduce.class);
    submission.setNumReduceTasks(Tasks.firstReducers(graph)[graph.stages.size()]);
    submission.setOutputFormatClass(Outcomes.class);
    Splits.submit(submission, job.tasks.stream().filter(task -> !graph.receives(task.stage)).collect(Collectors.toList()));

    org.apache.hadoop.mapreduce.JobID id = submission.getJobID();
    return new Application(job, id.toString(), ApplicationId.newInstance(Long.parseLong(id.getJtIdentifier()), id.getId()));
  }

  private Container divideContainer(JobConf conf, String side) {
    String prefix = "mapreduce." + side;
    Container container = new Container(conf, prefix + ".memory.mb", settings);
    conf.setInt(prefix + ".memory.mb", container.size);
    conf.set(prefix + ".java.opts", container.withHeap(conf.get(prefix + ".java.opts", conf.get("mapred.child.java.opts"))));
    conf.setLong(Tasks.memoryProperty(side), container.workerBytes);
    return container;
  }

  @Override
  public void close() throws Exception {
    yarn.close();
    super.close();
  }

  /** YARN is asked, as MapReduce's own client needs a history server once a job has ended. */
  private final class Application implements Submitted {
    private final Job job;
    private final String name;
    private final ApplicationId id;
    private boolean announced;

    Application(Job job, String name, ApplicationId id) {
      this.job = job;
      this.name = name;
      this.id = id;
    }

    @Override
    public boolean poll() throws Exception {
      ApplicationReport report = yarn.getApplicationReport(id);
      if (!announced) {
        job.started(name, report.getTrackingUrl());
        announced = true;
      }
      FinalApplicationStatus status = report.getFinalApplicationStatus();
      if (status == FinalApplicationStatus.FAILED || status == FinalApplicationStatus.KILLED) {
        throw new Failed(name + " " + status + ": " + report.getDiagnostics());
      }
      return status == FinalApplicationStatus.SUCCEEDED;
    }

    @Override
    public void kill() throws Exception {
      yarn.killApplication(id);
      // The job's master would have done it.
      files.delete(new Path(folder.getParent().getParent(), ".staging/" + name), true);
    }
  }
}
