package org.kith.app;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.AlertDialog;
import android.app.Application;
import android.app.Notification;
import android.app.NotificationManager;
import android.app.job.JobParameters;
import android.app.job.JobScheduler;
import android.app.job.JobService;
import android.content.Intent;
import android.net.ConnectivityManager;
import android.net.LinkProperties;
import android.net.NetworkCapabilities;
import android.net.Uri;
import android.webkit.WebView;
import android.widget.EditText;
import java.io.File;
import java.net.CookieHandler;
import java.net.CookieManager;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.URL;
import java.nio.file.Files;
import java.util.Scanner;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.json.JSONObject;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.runner.RunWith;
import org.robolectric.Robolectric;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.android.controller.ServiceController;
import org.robolectric.annotation.Config;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowAlertDialog;
import org.robolectric.shadows.ShadowLooper;

@RunWith(RobolectricTestRunner.class)
@Config(sdk = 27, manifest = "AndroidManifest.xml", shadows = {ShellTest.Networks.class, ShellTest.Jobs.class})
public class ShellTest {
  @Implements(ConnectivityManager.class)
  public static class Networks {
    static ConnectivityManager.NetworkCallback listener;

    @Implementation
    public void registerDefaultNetworkCallback(ConnectivityManager.NetworkCallback callback) {
      listener = callback;
    }

    @Implementation
    public void unregisterNetworkCallback(ConnectivityManager.NetworkCallback callback) {}
  }

  @Implements(JobService.class)
  public static class Jobs extends org.robolectric.shadows.ShadowService {
    static volatile boolean finished;

    @Implementation
    public void jobFinished(JobParameters job, boolean again) {
      finished = true;
    }
  }

  @Rule public final TemporaryFolder laptopHome = new TemporaryFolder();
  private Application app;
  private Kith kith;

  @Before
  public void install() {
    app = RuntimeEnvironment.application;
    app.getApplicationInfo().nativeLibraryDir = System.getProperty("kith.libraries");
    kith = new Kith(app);
  }

  @After
  public void stop() throws Exception {
    CountDownLatch drained = new CountDownLatch(1);
    new Errand() {
      @Override
      JSONObject work() {
        drained.countDown();
        return null;
      }
    }.start();
    drained.await();
    kith.run("down");
    laptop("", "down");
  }

  /** Runs a command in another home, and returns its answer. */
  private JSONObject laptop(String token, String... args) throws Exception {
    ProcessBuilder command = new ProcessBuilder(System.getProperty("kith.libraries") + "/libkith.so", "--json");
    command.command().addAll(java.util.Arrays.asList(args));
    command.environment().put("KITH_HOME", laptopHome.getRoot().getPath());
    command.environment().put("KITH_TOKEN", token);
    return new JSONObject(new Scanner(command.redirectErrorStream(true).start().getInputStream()).nextLine());
  }

  private static void until(String what, Callable<Boolean> holds) throws Exception {
    for (long deadline = System.nanoTime() + 120_000_000_000L; !holds.call(); Thread.sleep(50)) {
      assertTrue("gave up waiting until " + what, System.nanoTime() < deadline);
      ShadowLooper.runUiThreadTasks();
    }
  }

  private static AlertDialog dialog(String saying) throws Exception {
    until("a dialog says " + saying, () -> {
      AlertDialog shown = ShadowAlertDialog.getLatestAlertDialog();
      return shown != null && shown.isShowing() && shadowOf(shown).getMessage().toString().contains(saying);
    });
    return ShadowAlertDialog.getLatestAlertDialog();
  }

  private static void press(AlertDialog dialog) {
    dialog.getButton(AlertDialog.BUTTON_POSITIVE).performClick();
  }

  private static WebView open(Intent intent) {
    return Robolectric.buildActivity(MainActivity.class, intent).setup().get().findViewById(android.R.id.primary);
  }

  /** Fetches what the view was told to load, as it would, and returns the page that it ends on. */
  private static String browse(WebView view) throws Exception {
    until("the view has a link", () -> shadowOf(view).getLastLoadedUrl() != null);
    CookieHandler.setDefault(new CookieManager());
    for (String url = null, html = null; ; ) {
      if (shadowOf(view).getLastLoadedUrl().equals(url)) {
        return html;
      }
      url = shadowOf(view).getLastLoadedUrl();
      HttpURLConnection http = (HttpURLConnection) new URL(url).openConnection(java.net.Proxy.NO_PROXY);
      html = new Scanner(http.getInputStream(), "UTF-8").useDelimiter("\\A").next();
      shadowOf(view).getWebViewClient().onPageFinished(view, http.getURL().toString());
    }
  }

  private static int status(String url) throws Exception {
    CookieHandler.setDefault(null);
    return ((HttpURLConnection) new URL(url).openConnection(java.net.Proxy.NO_PROXY)).getResponseCode();
  }

  @Test
  public void theFirstStartShowsTheRecoveryCodeAndThenThePageWhichOtherAppsCannotSee() throws Exception {
    WebView view = open(new Intent(Intent.ACTION_MAIN));
    AlertDialog welcome = dialog("Type your name");
    ((EditText) shadowOf(welcome).getView()).setText("Alice");
    press(welcome);
    press(dialog("Your recovery code"));
    assertTrue(browse(view).contains("Inbox"));
    assertTrue(new File(app.getNoBackupFilesDir(), "kith/keys/device").exists());

    String link = shadowOf(view).getLastLoadedUrl();
    assertEquals(401, status(link));
    assertEquals(401, status(new URL(new URL(link), "/guess/inbox").toString()));
    assertFalse(((Page) shadowOf(view).getWebViewClient()).isOwn("http://127.0.0.1:1/"));
  }

  @Test
  public void sharedTextBecomesAClaimOnlyAfterAPress() throws Exception {
    kith.setUp("init", "--token", "--name=Alice");
    String text = "--help; $(staging) is in Frankfurt";
    browse(open(new Intent(Intent.ACTION_SEND).putExtra(Intent.EXTRA_TEXT, text)));
    assertEquals(0, kith.call("status").getInt("waiting"));
    press(dialog(text));
    until("it is in the inbox", () -> kith.call("status").getInt("waiting") == 1);
    JSONObject item = kith.call("inbox").getJSONArray("items").getJSONObject(0);
    assertEquals(text + " claim", item.getString("text") + " " + item.getString("tier"));
  }

  @Test
  public void anInviteOpensTheJoinFormAndWhatArrivesIsAnnouncedWithoutItsText() throws Exception {
    String token = laptop("", "init", "--token", "--name=Bob").getString("token");
    laptop(token, "pack", "create", "team");
    String link = laptop(token, "invite", "--pack", "team").getString("link");
    kith.setUp("init", "--token", "--name=Alice");
    assertTrue(browse(open(new Intent(Intent.ACTION_VIEW, Uri.parse(link)))).contains(link + "</textarea>"));
    assertEquals(1, kith.call("status").getJSONArray("packs").length());

    kith.call("join", link);
    laptop(token, "promote", laptop(token, "remember", "the codeword is marzipan", "--pack", "team").getString("id"));
    Jobs.finished = false;
    Robolectric.setupService(SyncJob.class).onStartJob(null);
    until("the job ends", () -> Jobs.finished);
    Notification notice = shadowOf(app.getSystemService(NotificationManager.class)).getNotification(Notices.WAITING);
    assertEquals("1 item waits for you", notice.extras.getString(Notification.EXTRA_TITLE));
  }

  @Test
  public void aDeviceLinkMakesThePhoneOneOfAPersonsDevices() throws Exception {
    JSONObject bob = laptop("", "init", "--token", "--name=Bob");
    open(new Intent(Intent.ACTION_VIEW, Uri.parse(laptop(bob.getString("token"), "device", "link").getString("link"))));
    AlertDialog welcome = dialog("never use a link from someone else");
    assertFalse(kith.isSetUp());
    welcome.getButton(AlertDialog.BUTTON_NEUTRAL).performClick();
    dialog("a device of Bob");
    assertEquals(bob.getString("person"), kith.call("status").getString("person"));
  }

  @Test
  public void afterARebootTheServiceRunsTheDaemonAndTellsItOfThePhone() throws Exception {
    app.sendBroadcast(new Intent(Intent.ACTION_BOOT_COMPLETED));
    assertNull(shadowOf(app).getNextStartedService());
    kith.setUp("init", "--token", "--name=Alice");
    app.sendBroadcast(new Intent(Intent.ACTION_BOOT_COMPLETED));
    Intent started = shadowOf(app).getNextStartedService();
    assertEquals(DaemonService.class.getName(), started.getComponent().getClassName());

    ServiceController<DaemonService> service = Robolectric.buildService(DaemonService.class, started).create().startCommand(0, 1);
    assertNotNull(shadowOf(service.get()).getLastForegroundNotification());
    assertTrue(app.getSystemService(JobScheduler.class).getAllPendingJobs().get(0).isPeriodic());
    until("it is on battery", () -> !kith.call("power").getBoolean("charging") && kith.call("power").getBoolean("metered"));
    app.sendBroadcast(new Intent(Intent.ACTION_POWER_CONNECTED));
    Networks.listener.onCapabilitiesChanged(null, new NetworkCapabilities().addCapability(NetworkCapabilities.NET_CAPABILITY_NOT_METERED));
    until("it is charging", () -> kith.call("power").getBoolean("charging") && !kith.call("power").getBoolean("metered"));

    LinkProperties link = new LinkProperties();
    link.addDnsServer(InetAddress.getLoopbackAddress());
    Networks.listener.onLinkPropertiesChanged(null, link);
    assertEquals("nameserver 127.0.0.1", Files.readAllLines(new File(app.getNoBackupFilesDir(), "etc/resolv.conf").toPath()).get(0));

    kith.up().destroyForcibly().waitFor();
    File socket = new File(app.getNoBackupFilesDir(), "kith/run/sock");
    assertTrue(socket.delete());
    until("the daemon is back, unasked", socket::exists);
    Process daemon = kith.up();
    service.destroy();
    until("the daemon has stopped", () -> !daemon.isAlive());
  }
}
