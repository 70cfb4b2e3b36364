package org.kith.app;

import android.net.Uri;
import android.webkit.WebChromeClient;
import android.webkit.WebResourceRequest;
import android.webkit.WebView;
import android.webkit.WebViewClient;

/** The daemon's page, in a view that goes nowhere else. */
final class Page extends WebViewClient {
  private final WebView view;
  private String origin;
  private String next;

  Page(WebView view) {
    this.view = view;
    view.getSettings().setJavaScriptEnabled(true);
    view.getSettings().setDomStorageEnabled(true);
    view.getSettings().setAllowFileAccess(false);
    view.getSettings().setAllowContentAccess(false);
    view.setWebChromeClient(new WebChromeClient()); // without one, the page's questions are all answered no
    view.setWebViewClient(this);
  }

  /** Spends a sign-in link, and goes on to a path beside the inbox unless that is null. */
  void open(String link, String path) {
    origin = "http://" + Uri.parse(link).getAuthority() + "/";
    next = path;
    view.loadUrl(link);
  }

  boolean isOwn(String url) {
    return origin != null && url.startsWith(origin);
  }

  @Override
  public boolean shouldOverrideUrlLoading(WebView from, WebResourceRequest request) {
    return !isOwn(request.getUrl().toString());
  }

  @Override
  public void onPageFinished(WebView from, String url) {
    if (next != null && isOwn(url) && url.endsWith("/inbox")) {
      view.loadUrl(url.substring(0, url.lastIndexOf('/') + 1) + next);
      next = null;
    }
  }
}
