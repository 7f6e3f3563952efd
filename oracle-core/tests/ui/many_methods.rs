macro_rules! with_methods {
    ($($name:ident)*) => {
        #[oracle_core::differential(u8::default, u16::default)]
        trait Wide { $(fn $name(&self);)* }
    };
}

with_methods! {
    aa ab ac ad ae ag ah ai aj ak al am ao ap aq ar
    ba bb bc bd be bg bh bi bj bk bl bm bo bp bq br
    ca cb cc cd ce cg ch ci cj ck cl cm co cp cq cr
    ea eb ec ed ee eg eh ei ej ek el em eo ep eq er
    ga gb gc gd ge gg gh gi gj gk gl gm go gp gq gr
    ha hb hc hd he hg hh hi hj hk hl hm ho hp hq hr
    ja jb jc jd je jg jh ji jj jk jl jm jo jp jq jr
    ka kb kc kd ke kg kh ki kj kk kl km ko kp kq kr
    la lb lc ld le lg lh li lj lk ll lm lo lp lq lr
    ma mb mc md me mg mh mi mj mk ml mm mo mp mq mr
    na nb nc nd ne ng nh ni nj nk nl nm no np nq nr
    oa ob oc od oe og oh oi oj ok ol om oo op oq or
    pa pb pc pd pe pg ph pi pj pk pl pm po pp pq pr
    qa qb qc qd qe qg qh qi qj qk ql qm qo qp qq qr
    ra rb rc rd re rg rh ri rj rk rl rm ro rp rq rr
    sa sb sc sd se sg sh si sj sk sl sm so sp sq sr
    one_more //~ split it in two
}

fn main() {}
