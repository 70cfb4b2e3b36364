package org.kith.app;

import android.app.Activity;
import android.app.AlertDialog;
import android.content.DialogInterface;
import android.content.Intent;
import android.net.Uri;
import android.os.Build;
import android.os.Bundle;
import android.view.Menu;
import android.view.MenuItem;
import android.webkit.WebView;
import java.io.IOException;
import org.json.JSONObject;

/** Shows the page, and takes links and shared text. Any app can send those, so none acts without a press. */
public final class MainActivity extends Activity {
  private Kith kith;
  private WebView view;
  private Page page;
  private boolean onMetered;

  @Override
  protected void onCreate(Bundle saved) {
    super.onCreate(saved);
    kith = new Kith(this);
    view = new WebView(this);
    view.setId(android.R.id.primary);
    view.setFilterTouchesWhenObscured(true);
    page = new Page(view);
    setContentView(view);
    if (Build.VERSION.SDK_INT >= 33) {
      requestPermissions(new String[] {"android.permission.POST_NOTIFICATIONS"}, 0);
    }
    proceed();
  }

  @Override
  protected void onNewIntent(Intent intent) {
    setIntent(intent);
    proceed();
  }

  private void proceed() {
    Intent intent = getIntent();
    String link = Intent.ACTION_VIEW.equals(intent.getAction()) ? intent.getDataString() : null;
    if (!kith.isSetUp()) {
      Welcome.ask(this, link);
      return;
    }
    setIntent(new Intent());
    DaemonService.start(this);
    Errand.power(kith, "open", true);
    CharSequence shared = Intent.ACTION_SEND.equals(intent.getAction()) ? intent.getCharSequenceExtra(Intent.EXTRA_TEXT) : null;
    if (shared != null && shared.toString().trim().startsWith("kith://")) {
      link = shared.toString().trim();
    } else if (shared != null) {
      offerToRemember(shared.toString());
    }
    openPage(link == null ? null : "join?link=" + Uri.encode(link));
  }

  private void openPage(final String path) {
    new Errand() {
      @Override
      JSONObject work() throws IOException {
        onMetered = kith.call("power").optBoolean("on_metered");
        return kith.call("ui", "--print");
      }

      @Override
      void done(JSONObject answer) {
        page.open(answer.optString("url"), path);
        invalidateOptionsMenu();
      }

      @Override
      void failed(IOException cause) {
        tell(cause.getMessage());
      }
    }.start();
  }

  private void offerToRemember(final String text) {
    final Errand remember = new Errand() {
      @Override
      JSONObject work() throws IOException {
        return kith.call("remember", "--", text);
      }

      @Override
      void done(JSONObject item) {
        openPage("item/" + item.optString("id"));
      }

      @Override
      void failed(IOException cause) {
        tell(cause.getMessage());
      }
    };
    show(new AlertDialog.Builder(this).setTitle("Remember this, as a claim?").setMessage(text).setNegativeButton("Cancel", null)
        .setPositiveButton("Remember", new DialogInterface.OnClickListener() {
          @Override
          public void onClick(DialogInterface dialog, int button) {
            remember.start();
          }
        }));
  }

  /** Says something, and then goes on from where things stand. */
  void tell(String text) {
    show(new AlertDialog.Builder(this).setMessage(text).setCancelable(false).setPositiveButton("OK", new DialogInterface.OnClickListener() {
      @Override
      public void onClick(DialogInterface dialog, int button) {
        proceed();
      }
    }));
  }

  void show(AlertDialog.Builder dialog) {
    if (!isFinishing() && !isDestroyed()) {
      dialog.show();
    }
  }

  @Override
  protected void onRestart() {
    super.onRestart();
    reportOpen(true);
  }

  @Override
  protected void onStop() {
    super.onStop();
    reportOpen(false);
  }

  private void reportOpen(boolean open) {
    if (open) {
      view.onResume();
    } else {
      view.onPause();
    }
    if (kith.isSetUp()) {
      Errand.power(kith, "open", open);
    }
  }

  @Override
  public boolean onCreateOptionsMenu(Menu menu) {
    menu.add("Sync on metered networks").setCheckable(true).setChecked(onMetered);
    return true;
  }

  @Override
  public boolean onOptionsItemSelected(MenuItem item) {
    onMetered = !onMetered;
    item.setChecked(onMetered);
    Errand.power(kith, "on-metered", onMetered);
    return true;
  }

  @Override
  @SuppressWarnings("deprecation") // its successor is not on Android 12 and earlier
  public void onBackPressed() {
    if (view.canGoBack()) {
      view.goBack();
    } else {
      super.onBackPressed();
    }
  }
}
