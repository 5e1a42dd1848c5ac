package weir.bridge.tez;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.URL;
import org.apache.tez.client.TezClient;
import org.apache.tez.dag.api.DAG;
import org.apache.tez.dag.api.Edge;
import org.apache.tez.dag.api.EdgeProperty;
import org.apache.tez.dag.api.ProcessorDescriptor;
import org.apache.tez.dag.api.TaskLocationHint;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.dag.api.UserPayload;
import org.apache.tez.dag.api.Vertex;
import org.apache.tez.dag.api.VertexLocationHint;
import org.apache.tez.dag.api.client.DAGClient;
import org.apache.tez.dag.api.client.DAGStatus;
import org.apache.tez.runtime.library.conf.OrderedPartitionedKVEdgeConfig;
import weir.bridge.Engine;
import weir.bridge.Frame;
import weir.bridge.Graph;
import weir.bridge.Job;
import weir.bridge.Settings;
import weir.bridge.yarn.Container;
import weir.bridge.yarn.Mailbox;
import weir.bridge.yarn.YarnEngine;

/** A Tez session, in which each job is one DAG and each stage a vertex. */
public final class TezEngine extends YarnEngine {
  private static final int TURN_POLL_MILLIS = 20;

  private final Map<String, LocalResource> resources = new HashMap<>();
  private final Container container;
  private final int cores;
  private final TezClient tez;
  /** A session runs one DAG at a time. */
  private final Semaphore turn = new Semaphore(1);

  public static Engine open(Settings settings) throws Exception {
    TezConfiguration configuration = new TezConfiguration();
    configuration.addResource("yarn-site.xml");
    configuration.addResource("mapred-site.xml");
    settings.properties.forEach(configuration::set);
    if (configuration.getBoolean(TezConfiguration.TEZ_LOCAL_MODE, false)) {
      throw new IOException("no Tez cluster is configured: tez.local.mode is set");
    }
    // The session ends even if this JVM dies with the driver.
    if (configuration.getInt(TezConfiguration.TEZ_AM_CLIENT_HEARTBEAT_TIMEOUT_SECS, -1) < 0) {
      configuration.setInt(TezConfiguration.TEZ_AM_CLIENT_HEARTBEAT_TIMEOUT_SECS, 120);
    }
    return new TezEngine(settings, configuration);
  }

  private TezEngine(Settings settings, TezConfiguration configuration) throws Exception {
    super(settings, configuration);
    try {
      configuration.set(TezConfiguration.TEZ_AM_STAGING_DIR, new Path(folder, "tez").toString());
      container = new Container(configuration, TezConfiguration.TEZ_TASK_RESOURCE_MEMORY_MB, settings);
      cores = configuration.getInt(TezConfiguration.TEZ_TASK_RESOURCE_CPU_VCORES, 1);
      String options = configuration.get(TezConfiguration.TEZ_TASK_LAUNCH_CMD_OPTS, TezConfiguration.TEZ_TASK_LAUNCH_CMD_OPTS_DEFAULT);
      configuration.set(TezConfiguration.TEZ_TASK_LAUNCH_CMD_OPTS, container.withHeap(options));
      for (String name : new String[] {Settings.WORKER, JAR}) {
        FileStatus file = files.getFileStatus(new Path(folder, name));
        resources.put(name, LocalResource.newInstance(URL.fromPath(file.getPath()), LocalResourceType.FILE,
            LocalResourceVisibility.APPLICATION, file.getLen(), file.getModificationTime()));
      }
      tez = TezClient.create(settings.name, configuration, true);
      tez.start();
    } catch (Exception e) {
      super.close();
      throw e;
    }
  }

  @Override
  public int slots() {
    return slots(container, cores);
  }

  @Override
  public void run(Job job, byte[] access) throws Exception {
    while (!turn.tryAcquire()) {
      job.pause(TURN_POLL_MILLIS);
    }
    try {
      super.run(job, access);
    } finally {
      turn.release();
    }
  }

  @Override
  protected Submitted submit(Job job, Mailbox mailbox, Credentials credentials) throws Exception {
    DAG dag = dag(job, mailbox).setCredentials(credentials).addURIsForCredentials(Collections.singleton(folder.toUri()));
    while (!tez.waitTillReady(TURN_POLL_MILLIS, TimeUnit.MILLISECONDS)) {
      job.pause(0);
    }
    DAGClient client = tez.submitDAG(dag);
    return new Submitted() {
      private boolean announced;

      @Override
      public boolean poll() throws Exception {
        if (!announced) {
          job.started(client.getDagIdentifierString(), "");
          announced = true;
        }
        DAGStatus status = client.getDAGStatus(null);
        if (!status.isCompleted()) {
          return false;
        }
        client.close();
        if (status.getState() != DAGStatus.State.SUCCEEDED) {
          throw new Failed(client.getDagIdentifierString() + " " + status.getState() + ": " + String.join("; ", status.getDiagnostics()));
        }
        return true;
      }

      @Override
      public void kill() throws Exception {
        client.tryKillDAG();
        client.waitForCompletion();
        client.close();
      }
    };
  }

  private DAG dag(Job job, Mailbox mailbox) {
    Graph graph = job.graph;
    // The names of a session's DAGs must differ.
    DAG dag = DAG.create(job.name + " #" + job.number).addTaskLocalFiles(resources);
    TezConfiguration conf = new TezConfiguration(configuration);
    job.properties.forEach(conf::set);
    job.properties.forEach((key, value) -> setForDag(dag, key, value));
    List<Vertex> vertices = new ArrayList<>();
    for (int s = 0; s < graph.stages.size(); s++) {
      byte[] payload = new Frame.Body().putText(mailbox.folder.toString()).putInt(s).putLong(container.workerBytes).putInt(cores).toBytes();
      ProcessorDescriptor processor = ProcessorDescriptor.create(Processor.class.getName()).setUserPayload(UserPayload.create(ByteBuffer.wrap(payload)));
      Vertex vertex = Vertex.create(Processor.vertexName(graph, s), processor, graph.stages.get(s).tasks, Resource.newInstance(container.size, cores));
      vertex.setLocationHint(VertexLocationHint.create(job.tasksOf(s).stream()
          .map(task -> TaskLocationHint.createTaskLocationHint(new HashSet<>(task.hosts), null)).collect(Collectors.toList())));
      vertices.add(vertex);
      dag.addVertex(vertex);
    }
    EdgeProperty scatter = OrderedPartitionedKVEdgeConfig
        .newBuilder(BytesWritable.class.getName(), BytesWritable.class.getName(), Processor.ByKey.class.getName())
        .setFromConfiguration(conf).build().createDefaultEdgeProperty();
    EdgeProperty broadcast = EdgeProperty.create(EdgeProperty.DataMovementType.BROADCAST, scatter.getDataSourceType(),
        scatter.getSchedulingType(), scatter.getEdgeSource(), scatter.getEdgeDestination());
    for (Graph.Edge edge : graph.edges) {
      Vertex from = vertices.get(edge.from);
      if (!from.getOutputVertices().contains(vertices.get(edge.to))) {
        dag.addEdge(Edge.create(from, vertices.get(edge.to), Processor.onlyBroadcasts(graph, edge) ? broadcast : scatter));
      }
    }
    return dag;
  }

  private static void setForDag(DAG dag, String key, String value) {
    try {
      dag.setConf(key, value);
    } catch (IllegalStateException e) {
      // The property is of a whole session, and Tez allows it only there.
    }
  }

  @Override
  public void close() throws Exception {
    try {
      tez.stop();
    } finally {
      super.close();
    }
  }
}
